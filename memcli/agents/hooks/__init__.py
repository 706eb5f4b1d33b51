"""What the agents' hooks add to a conversation.

A hook runs after every tool call. So `answer`, `conversation` and the clients import little, and the store is
opened only in `look_up`, when there is something to look up.
"""
