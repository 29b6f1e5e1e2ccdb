/*
 * Gathers what a relaying proxy runs and reads into two small segments of their own.
 *
 * Linux maps from 64 KiB to 2 MiB around each page that is used, though never past a segment. Left
 * where they fall, these few functions would keep several megabytes of the program resident.
 * A pattern that no longer matches breaks nothing: `cargo xtask bench relay` shows what it costs.
 */
SECTIONS
{
  .relay_text : {
    /* Each message. */
    *libmidwire_proxy-*:*(.text.*4pump* .text.*5lines* .text.*8recorder* .text.*8pipeline4flow*
                          .text.*8pipeline4lane* .text.*Stream* .text.*ServerOutput*)
    *libmidwire_capture-*:*(.text.*6writer* .text.*6encode* .text.*encode_msg* .text.*3now*)
    *libmidwire_*:*(.text.*record..Body$GT$17* .text.*Body*clone* .text.*Box*Handling*)
    *libmidwire_protocol-*:*(.text.*json* .text.*7message* .text.*2id2Id* .text.*8call_mut*)
    *libserde_json-*:*(.text.*read* .text.*RawValue* .text.*ignore*)
    *libsimdutf8-*:*(.text .text.*)
    *libjiff-*:*(.text.*Timestamp3now*)
    *libmemchr-*:*(.text.*6memchr3One* .text.*memchr_raw*)
    *libitoa-*:*(.text .text.*)
    *(.text.*___rustc*)

    /* The looks at the files and the disk, the watchdog, and threads that go to sleep or end. */
    *libmidwire_proxy-*:*(.text.*8pipeline5files* .text.*8pipeline5calls* .text.*look_at_files*
                          .text.*set_gates* .text.*5leave* .text.*10supervisor* .text.*2os4unix*
                          .text.*5relay5relay* .text.*dying_next* .text.*RawTable*Drop*)
    *libmidwire_proxy-*:*(.text.*3std2io* .text.*3std4sync* .text.*3std6thread* .text.*3std3sys*
                          .text.*vtable.shim* .text.*7pattern* .text.*io..error..Error$GT$17*
                          .text.*7raw_vec* .text.*6memchr*)
    *libmidwire_capture-*:*(.text.*7session* .text.*statvfs* .text.*$RF$T*Display* .text.*7raw_vec*
                            .text.*io..error..Error$GT$17*)
    *libmidwire_protocol-*:*(.text.*7raw_vec*)
    *libmidwire_policy-*:*(.text.*RuleSet4asks*)
    *libserde_json-*:*(.text.*7raw_vec*)
    *libparking_lot*:*(.text .text.*)
    *libstd-*:*(.text .text.*)
    *libcore-*:*(.text .text.*)
    *liballoc-*:*(.text .text.*)
  }
  .relay_rodata : {
    *(.rodata.cst*)
    *libmidwire_proxy-*:*(.rodata .rodata.*)
    *libmidwire_capture-*:*(.rodata .rodata.*)
    *libmidwire_protocol-*:*(.rodata .rodata.*)
    *libserde_json-*:*(.rodata .rodata.*)
    *libitoa-*:*(.rodata .rodata.*)
    *libstd-*:*(.rodata .rodata.*)
    *libcore-*:*(.rodata .rodata.*)
  }
}
INSERT BEFORE .text;
