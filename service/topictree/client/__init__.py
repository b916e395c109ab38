"""The Python interface.

Every method is written once, as a coroutine of `Operations` over a `Transport`. `AsyncClient` is
that class over gRPC's asyncio channel. `Client` runs the same coroutines over a transport that
blocks and so never suspends them: gRPC's plain channel, or for `open` the engine itself.
"""
