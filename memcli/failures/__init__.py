"""What a failure is: whether a command failed, why, whether that was seen before, and what got past it.

Hooks ask on every tool call, so these modules import little, and compile a pattern only when it is needed.
"""
