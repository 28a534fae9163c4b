"""The hub, with several tables and clients that each follow some of them."""

import asyncio
import json

from hypothesis import given
from hypothesis import strategies as st

from dsh_loadout.state.hub import Hub
from dsh_loadout.wire.live import Changes
from dsh_loadout.wire.rows import HarnessRow

TABLES = ["x", "y"]
FOLLOWED = [None, frozenset("x"), frozenset("x"), frozenset("y")]
rows = st.dictionaries(st.sampled_from("abc"), st.integers(0, 1))
steps = st.tuples(st.sampled_from(["publish", "patch"]), st.sampled_from(TABLES), rows, st.sets(st.integers(0, 3)))


@given(st.lists(steps, max_size=12))
def test_a_client_gets_exactly_the_changed_rows_of_its_own_tables_and_is_not_woken_for_others(sequence):
    async def run():
        hub, truth = Hub(Changes), {}
        clients = [hub.follow(only) for only in FOLLOWED]
        assert [json.loads(await anext(client))["snapshot"] for client in clients] == [True] * len(clients)
        known, waiting = [{} for _ in clients], {}
        for method, table, values, awake in sequence:
            # A row's profile says which table it is of, since all are of one type here.
            getattr(hub, method)(**{table: {key: HarnessRow(key, table, "", pid) for key, pid in values.items()}})
            truth = {key: pid for key, pid in truth.items() if method == "patch" or key[0] != table}
            truth |= {(table, key): pid for key, pid in values.items()}
            waiting |= {index: asyncio.ensure_future(anext(clients[index])) for index in awake - waiting.keys()}
            await asyncio.sleep(0)
            for index, message in list(waiting.items()):
                only, had = FOLLOWED[index], known[index]
                due = {key: pid for key, pid in truth.items() if only is None or key[0] in only}
                assert message.done() == (only is None or due != had)
                if message.done():
                    changes, known[index] = json.loads(waiting.pop(index).result()), due
                    put = {((row["profile"], row["id"]), row["pid"]) for row in changes["put"]}
                    assert put == due.items() - had.items()
                    assert changes["snapshot"] is False
                    assert {(key["table"], key["id"]) for key in changes["drop"]} == had.keys() - due.keys()

    asyncio.run(run())
