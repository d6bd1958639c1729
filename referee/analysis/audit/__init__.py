"""Finds out whether a bot knew more than it was shown, by whatever channel.

A fresh process is given one seat's messages again (`replay`). Where it answers differently, both
answers are played out, on the real deal and on others that the seat could not tell from it
(`valuing`). `evidence` adds up the results and gives the verdict, and `run` is the command.

To audit games without the command:

    shard = audit_shard(header, lines, name, bot, startup_time=30, sandbox=limits, source="17")
    await play_shard(shard, listener)  # Or any executor's `play`.

- `header` is the record's, with its real seed, and `lines` are some of its games, in order.
  `name` is the bot's name in their seats. `bot` must be the very version that played, ready to
  run: nothing here checks that. No other bot is needed. A shard of 10 to 50 games is a good size.
- The listener's `game_ended` gets an `Audited` for each place in `shard.games`. A cluster may
  report one twice, so count each place once, and never audit the same game into a total twice,
  nor two records that have the same seed.
- `total += Evidence.from_json(audited["evidence"])` adds up games and records, in any order.
  Keep a total for each version of a bot, and store it as `total.to_json()`.
- `total.verdict` may be read after every game. `total.summary()` is all that there is to show.
- `total.doubt` says why a clean verdict means little: a bot that can tell that it is audited can
  hide only by failing or by playing badly there. It is no accusation, but a host should see it.
- A bot that does not start raises `BotStartError`, as in a match.
"""
