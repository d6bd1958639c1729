"""The adapter that speaks gRPC for a program on standard input and output.

It lives in the SDK because a sandbox shows a bot the SDK and nothing of the referee.
"""
