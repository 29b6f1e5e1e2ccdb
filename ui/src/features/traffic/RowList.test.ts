import { expect, test, vi } from "vitest";
import { selectedRefs } from "./listState";
import { MOST_SELECTED, RowList } from "./RowList";
import { ROW_HEIGHT } from "./rowHeight";
import { rowAt } from "./scrolling";

const settle = () => new Promise((resume) => setTimeout(resume));

/** A list ten rows high over the rows `first` to `end`, each with its number as its ref. */
async function open(end) {
  const history = { first: 0, end, inFlight: 0, mostInFlight: 0, failure: null };
  const list = new RowList(async ({ query, offset, limit, anchor }) => {
    history.mostInFlight = Math.max(history.mostInFlight, ++history.inFlight);
    await Promise.resolve();
    history.inFlight--;
    if (history.failure) throw history.failure;
    const first = query.since ?? history.first;
    const total = Math.min(history.end, query.until ?? Infinity) - first;
    const length = Math.max(0, Math.min(limit, total - offset));
    const index = Number(anchor) - first;
    return {
      total,
      offset,
      rows: Array.from({ length }, (_, step) => ({ ref: String(first + offset + step) })),
      anchor_index: index >= 0 && index < total ? index : null,
    };
  });
  list.resize(10 * ROW_HEIGHT);
  await list.show(() => ({}));
  return {
    list,
    history,
    topRow: () => rowAt(list.state(), Math.floor(list.state().top))?.ref,
    change(changes) {
      Object.assign(history, changes);
      list.refresh();
      return settle();
    },
  };
}

test("opens on the newest rows and follows", async () => {
  const { topRow, change } = await open(1000);
  expect(topRow()).toBe("990");
  await change({ end: 1003 });
  expect(topRow()).toBe("993");
  await change({ end: 90_000 });
  expect(topRow()).toBe("89990");
});

test("counts the rows that come in below, not the history that loads above", async () => {
  const { list, change } = await open(1000);
  list.select("999");
  await change({ end: 1004 });
  await change({ first: -500, end: 1007 });
  expect(list.state().unseen).toBe(7);
  list.follow();
  expect(list.state().unseen).toBe(0);
});

test("follows only at the bottom", async () => {
  const { list, topRow, change } = await open(1000);
  list.scrollTo(985);
  await change({ end: 2000 });
  expect(topRow()).toBe("985");

  list.scrollTo(Infinity);
  await change({ end: 2005 });
  expect(topRow()).toBe("1995");
});

test("does not follow while a row is selected, nor jump when it no longer is", async () => {
  const { list, topRow, change } = await open(1000);
  list.select("999");
  await change({ end: 1050 });
  expect([topRow(), list.state().selected]).toEqual(["990", "999"]);

  list.select(null);
  await change({ end: 1060 });
  expect(topRow()).toBe("990");
  list.follow();
  await settle();
  expect(topRow()).toBe("1050");
});

test("a selection made while new rows are on their way holds the view", async () => {
  const { list, topRow, change } = await open(1000);
  const arriving = change({ end: 1050 });
  await Promise.resolve();
  list.select("995");
  await arriving;
  expect([topRow(), list.state().selected]).toEqual(["990", "995"]);
});

test.each([-3, -500_000, 7, 400])(
  "the view holds still when the first row becomes %i",
  async (first) => {
    const { list, topRow, change } = await open(1000);
    list.scrollTo(500.5);
    await settle();
    const seen = new Set();
    list.subscribe(() => seen.add(topRow()));

    await change({ first });
    expect([...seen]).toEqual(["500"]);
    expect(list.state().top).toBe(500.5 - first);
  },
);

test("keys move from the selected row, also when it is far out of view and has shifted", async () => {
  const { list, topRow, change } = await open(5000);
  list.select("4995");
  list.scrollTo(100);
  await change({ first: -40 });
  await list.move(1);
  expect([list.state().selected, topRow()]).toEqual(["4996", "4987"]);
});

test("without a selection, down starts at the top of the view and up at its bottom", async () => {
  const { list } = await open(1000);
  await list.move(1);
  expect(list.state().selected).toBe("990");
  list.select(null);
  await list.move(-1);
  expect(list.state().selected).toBe("999");
});

test("quick key presses all count, with one request in flight", async () => {
  const { list, history } = await open(2_000_000);
  list.move(-Infinity);
  for (let press = 0; press < 300; press++) {
    list.move(1);
    list.refresh();
  }
  await settle();
  expect(list.state().selected).toBe("300");
  await list.move(Infinity);
  expect(list.state().selected).toBe("1999999");
  expect(history.mostInFlight).toBe(1);
});

test("a link brings its row into the middle, or only selects one that is not listed", async () => {
  const { list, topRow } = await open(5000);
  await list.jumpTo("1234");
  expect([list.state().selected, topRow()]).toEqual(["1234", "1229"]);
  await list.jumpTo("-9");
  expect([list.state().selected, topRow()]).toEqual(["-9", "1229"]);
});

test("another query keeps the selection if it matches, and else shows its newest rows", async () => {
  const { list, topRow } = await open(5000);
  await list.jumpTo("3000");
  await list.show(() => ({ since: 2000 }));
  expect([list.state().selected, topRow()]).toEqual(["3000", "2995"]);
  await list.show(() => ({ since: 4000 }));
  expect([list.state().selected, topRow()]).toEqual([null, "4990"]);
});

test("the selected row stays in view when the details take half the height", async () => {
  const { list, topRow } = await open(1000);
  list.select("998");
  list.resize(5 * ROW_HEIGHT);
  expect(topRow()).toBe("994");
});

test("deleted logs leave a list that works", async () => {
  const { list, topRow, change } = await open(5000);
  list.scrollTo(3000);
  await change({ first: 9000, end: 9500 });
  expect(topRow()).toBe("9490");
  await change({ first: 9500 });
  expect(list.state().total).toBe(0);
  await change({ end: 9530 });
  expect(topRow()).toBe("9520");
});

test("a failure keeps the rows, and the next answer clears it", async () => {
  const { list, topRow, change } = await open(100);
  await change({ failure: { code: "io", message: "no" } });
  expect([list.state().error.message, topRow()]).toEqual(["no", "90"]);
  await change({ failure: null });
  expect(list.state().error).toBeNull();
});

test("a ranking opens at its top, and shows a new first row only while it rests there", async () => {
  const { list, topRow, change } = await open(1000);
  await list.show(() => ({ sort: "latency" }));
  await change({ first: -1, end: 1500 });
  expect(topRow()).toBe("-1");

  list.select("3");
  await change({ first: -5 });
  expect([topRow(), list.state().selected]).toEqual(["-1", "3"]);
});

test("of the queries that wait their turn, only the last is run", async () => {
  const { list, topRow } = await open(1000);
  const overtaken = vi.fn(() => ({ since: 10 }));
  list.show(overtaken);
  await list.show(() => ({ since: 995 }));
  expect(overtaken).not.toHaveBeenCalled();
  expect(topRow()).toBe("995");
});

test("Shift extends from the row last chosen, and Ctrl adds or takes out one", async () => {
  const { list } = await open(5000);
  const selection = () => selectedRefs(list.state()).join(" ");
  list.select("4995");
  await list.extendTo("4997");
  expect(selection()).toBe("4995 4996 4997");
  await list.extend(-3);
  expect(selection()).toBe("4994 4995");
  await list.look(-2);
  list.toggle(list.state().selected);
  list.toggle("4994");
  expect(selection()).toBe("4995 4992");
  await list.extend(-Infinity);
  expect(list.state().several.size).toBe(MOST_SELECTED);
  await list.move(1);
  expect(selection()).toBe("1");
});

test("a paused list takes no new rows and keeps its place", async () => {
  const { list, topRow, change } = await open(1000);
  list.scrollTo(985);
  list.pause(1000);
  await change({ end: 1200 });
  expect([topRow(), list.state().total]).toEqual(["985", 1000]);
  list.follow();
  await settle();
  expect(topRow()).toBe("1190");
});

test("a row that is chosen while another query loads stays selected", async () => {
  const { list } = await open(1000);
  const loading = list.show(() => ({ since: 10 }));
  await Promise.resolve();
  list.select("995");
  await loading;
  expect(list.state().selected).toBe("995");
});

test("a jump ends a pause only if that hides the row", async () => {
  const { list, change } = await open(1000);
  list.pause(1000);
  await change({ end: 1500 });
  await list.jumpTo("10");
  await list.jumpTo("-5");
  expect(list.state().pausedAt).toBe(1000);
  await list.jumpTo("1400");
  expect(list.state()).toMatchObject({ pausedAt: null, selected: "1400", total: 1500 });
});
