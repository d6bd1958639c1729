raise SystemExit("never starts")
