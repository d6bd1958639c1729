//! Turns a panic in the strategy into an error for the referee.

use std::any::Any;
use std::backtrace::Backtrace;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::wire;

const MAX_MESSAGE_CHARS: usize = 300;
const MAX_TRACE_CHARS: usize = 4000;

thread_local! {
    static GUARDED: Cell<bool> = const { Cell::new(false) };
    static TRACE: Cell<Option<String>> = const { Cell::new(None) };
}

/// Run an author's code. A panic in it is printed, with a trace whatever RUST_BACKTRACE says.
pub(crate) fn guard<T>(code: impl FnOnce() -> T) -> Result<T, wire::Error> {
    static HOOK: Once = Once::new();
    HOOK.call_once(install_hook);
    GUARDED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| enter_strategy(code)));
    GUARDED.set(false);
    let trace = TRACE.take();
    outcome.map_err(|payload| {
        let message = format!("panic: {}", text_of(&*payload));
        wire::Error {
            // A panic passed on from another thread was printed there, and has left no trace here.
            trace: cut(trace.unwrap_or_else(|| message.clone()), MAX_TRACE_CHARS),
            message: cut(message, MAX_MESSAGE_CHARS),
        }
    })
}

/// The first `limit` characters.
pub(crate) fn cut(mut text: String, limit: usize) -> String {
    if let Some((end, _)) = text.char_indices().nth(limit) {
        text.truncate(end);
    }
    text
}

/// Its frame marks where the SDK's part of a trace begins.
#[inline(never)]
fn enter_strategy<T>(code: impl FnOnce() -> T) -> T {
    std::hint::black_box(code())
}

fn install_hook() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !GUARDED.get() {
            return usual(info);
        }
        let frames = strategy_frames(&Backtrace::force_capture().to_string());
        eprintln!("{info}\n{frames}");
        // A long message must leave room for the frames.
        let heading = cut(info.to_string(), MAX_TRACE_CHARS / 4);
        TRACE.set(Some(format!("{heading}\n{frames}")));
    }));
}

/// Without the panic machinery above the strategy and the SDK below it.
fn strategy_frames(trace: &str) -> String {
    let lines: Vec<&str> = trace.lines().collect();
    let find = |name: &str| lines.iter().position(|line| line.contains(name));
    let start = find("core::panicking::panic_fmt").unwrap_or(0);
    let end = find("enter_strategy").unwrap_or(lines.len());
    lines.get(start..end).unwrap_or(&lines).join("\n")
}

fn text_of(payload: &(dyn Any + Send)) -> &str {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    let literal = payload.downcast_ref::<&str>().copied();
    formatted.or(literal).unwrap_or("(no message)")
}
