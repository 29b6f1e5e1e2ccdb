//! A direction's bytes: straight through an open gate, or line by line to the interceptor.

use std::sync::Arc;
use std::{io, mem};

use midwire_capture::Body;
use midwire_protocol::Direction::{self, ToClient, ToServer};

use super::driver::Driver;
use super::interceptor::Interceptor;
use super::session::{Facts, Need, SharedLine, may_ask_for_tools};

type Input = fn(&mut Interceptor, Direction, &SharedLine, &Facts) -> Result<(), Need>;

pub fn feed(driver: &Arc<Driver>, direction: Direction, mut bytes: &[u8]) -> io::Result<()> {
    if direction == ToServer {
        driver.refresh_config_if_due();
    }
    while !bytes.is_empty() {
        let outcome = advance(driver, direction, &mut bytes);
        if outcome.is_err() && !(direction == ToServer && driver.read(Interceptor::outlives_server))
        {
            return outcome;
        }
    }
    Ok(())
}

/// Takes all of `bytes` if it can pass, and otherwise its first line.
fn advance(driver: &Arc<Driver>, direction: Direction, bytes: &mut &[u8]) -> io::Result<()> {
    let channel = driver.channels.get(direction);
    let (mut writer, queue) = (channel.writer.lock(), &channel.queue);
    // In this order: a gate opens only after what it held is in the queue.
    let is_closed = channel.is_closed();
    writer.deliver(queue)?;

    if writer.is_discarding {
        let newline = memchr::memchr(b'\n', bytes);
        (writer.is_discarding, *bytes) =
            (newline.is_none(), &bytes[newline.map_or(bytes.len(), |at| at + 1)..]);
        return Ok(());
    }
    if let Some(length) = writer.frame_length {
        let taken;
        (taken, *bytes) = bytes.split_at(bytes.len().min(length - writer.gathered.len()));
        writer.gathered.extend_from_slice(taken);
        if writer.gathered.len() < length {
            return Ok(());
        }
        writer.frame_length = None;
        let frame = mem::take(&mut writer.gathered);
        drop(writer);
        return submit(driver, direction, frame, Interceptor::on_frame);
    }
    let streams = writer.is_mid_line || !is_closed && writer.gathered.is_empty();
    let must_break = !streams || writer.is_mid_line && (is_closed || queue.has_pending());
    let newline = must_break.then(|| memchr::memchr(b'\n', bytes)).flatten();
    let taken;
    (taken, *bytes) = bytes.split_at(newline.map_or(bytes.len(), |at| at + 1));
    if streams {
        writer.pass(taken, |lines| watch(driver, lines))?;
        return writer.deliver(queue);
    }

    writer.gathered.extend_from_slice(taken);
    if newline.is_none() && writer.gathered.len() <= driver.limits.held {
        return Ok(());
    }
    let line = mem::take(&mut writer.gathered);
    if newline.is_none() {
        // It is more than could be held.
        if !driver.read(|interceptor| interceptor.enforces(direction)) {
            return writer.pass(&line, |_| {});
        }
        writer.is_discarding = true;
    }
    drop(writer);
    submit(driver, direction, line, Interceptor::on_line)
}

/// Shows the interceptor the lines that pass an open gate, if it wants to see them.
fn watch(driver: &Arc<Driver>, lines: &mut [Body]) {
    if driver.channels.is_watched() || may_ask_for_tools(lines) {
        let mut lines = lines.iter_mut().peekable();
        driver.step(|interceptor, facts| {
            while let Some(line) = lines.peek_mut() {
                interceptor.on_passing(line, facts)?;
                lines.next();
            }
            Ok(())
        });
    }
}

fn submit(
    driver: &Arc<Driver>,
    direction: Direction,
    line: Vec<u8>,
    input: Input,
) -> io::Result<()> {
    let line = Arc::new(line);
    let must_wait = |interceptor: &Interceptor| {
        interceptor.holds.bytes() >= driver.limits.held
            || direction == ToServer && interceptor.standby.waiting_bytes() >= driver.limits.held
            || direction == ToServer && interceptor.is_restarting
    };
    let frame_length = driver.step_after(must_wait, |interceptor, facts| {
        input(interceptor, direction, &line, facts).map(|()| interceptor.take_frame_length())
    });
    if let Some(length) = frame_length.filter(|length| (1..=driver.limits.held).contains(length)) {
        driver.channels.get(direction).writer.lock().frame_length = Some(length);
    }
    driver.flush(Some(direction))
}

pub fn end(driver: &Arc<Driver>, direction: Direction) {
    let channel = driver.channels.get(direction);
    let last_line = {
        let mut writer = channel.writer.lock();
        writer.tap.finish();
        mem::take(&mut writer.gathered)
    };
    // A receiver that is gone changes nothing here.
    if !last_line.is_empty() {
        let _ = submit(driver, direction, last_line, Interceptor::on_line);
    }
    if direction == ToServer {
        let must_wait =
            |interceptor: &Interceptor| interceptor.is_restarting || interceptor.standby.is_busy();
        driver.step_after(must_wait, Interceptor::end_input);
    } else {
        driver.wait_while(|interceptor| {
            interceptor.holds.has_any(ToClient)
                && !interceptor.is_restarting
                && !interceptor.standby.is_busy()
        });
    }
    let _ = driver.flush(Some(direction));

    let mut writer = channel.writer.lock();
    while channel.queue.has_pending() {
        writer.break_line();
        let _ = writer.deliver(&channel.queue);
    }
    if let Some(sink) = &mut writer.sink {
        sink.end_of_stream();
    }
    if direction == ToServer {
        writer.sink = None;
    }
}
