"""Who answers for a seat: a process, a remote bot, a class or a person; clocks and faults."""
