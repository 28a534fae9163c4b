import asyncio
import json

from hypothesis import given
from hypothesis import strategies as st

from dsh_loadout.state.hub import Hub
from dsh_loadout.wire.live import Changes
from dsh_loadout.wire.rows import HarnessRow


def table(values):
    return {key: HarnessRow(key, "web", "1", pid) for key, pid in values.items()}


@given(st.lists(st.tuples(st.dictionaries(st.sampled_from("abcd"), st.integers(0, 2)), st.sets(st.integers(0, 2)))))
def test_every_client_is_right_after_each_message_however_many_changes_it_slept_through(steps):
    async def run():
        hub = Hub(Changes)
        clients = [(hub.follow(), {}) for _ in range(3)]
        for values, awake in steps:
            hub.publish(harnesses=table(values))
            for messages, known in (clients[index] for index in awake):
                changes = json.loads(await anext(messages))
                assert all(known.get(row["id"]) != row["pid"] for row in changes["put"])
                known.update({row["id"]: row["pid"] for row in changes["put"]})
                for key in changes["drop"]:
                    del known[key["id"]]
                assert known == values

    asyncio.run(run())
