"""Measurements behind docs/performance.md. Run them on a machine that is otherwise idle."""
