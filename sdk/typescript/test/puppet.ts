// A bot that does what each decision's seed says. The tests run it as a process.
import { existsSync } from "node:fs";
import { type Bot, Card, run, type View } from "../src";

export enum Act {
  Count,
  Dawdle,
  BlockUntilFile,
  Throw,
  Fraction,
  Later,
  Option,
  Report,
  Rules,
}

function block(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

class Puppet implements Bot {
  private asked = 0;

  bid(view: View): number | Promise<number> {
    switch (view.seed) {
      case Act.Dawdle:
        block(10);
        return 0;
      case Act.BlockUntilFile:
        for (let tries = 0; tries < 2000; tries++) {
          if (existsSync(view.options.file ?? "")) return 1;
          block(10);
        }
        return 0;
      case Act.Throw:
        throw new RangeError("🂡".repeat(400));
      case Act.Fraction:
        return 2.5;
      case Act.Later:
        view.note(`\ud800${"🂡".repeat(600)}`);
        return new Promise((resolve) => setTimeout(resolve, 1, 7));
      case Act.Option:
        return Number(view.options.bid);
      case Act.Report:
        for (let bid = 0; bid < 20; bid++) view.report(bid, bid);
        view.report(0, 1e300, 0.5);
        return 0;
      case Act.Rules:
        view.note(`${view.rules.bidding} ${view.rules.minTeamBid} ${view.rules.tenFor200}`);
        return view.nearestBid(1);
      default:
        return ++this.asked;
    }
  }

  play(): Card {
    return Card.parse("SA");
  }
}

if (require.main === module) run(Puppet);
