from hypothesis import given
from hypothesis import strategies as st

from dsh_loadout.formats.patch_repair import boot_fault, repaired

GOOD = ["- id: a\n  disabled: true\n", "- insert: [{id: b, name: c, config: {key: !!js process.env.KEY}}]\r\n"]
BAD = [
    "[]\n",
    "- id: [\n",
    "- just text\n",
    "- {id: d, id: e}\n",
    "key: value\n",
    "\t- id: tab\n",
    "- id: !odd f\n",
    "# A note\n",
    "\x00\n",
]


@given(st.lists(st.sampled_from(GOOD + BAD)))
def test_a_repair_always_boots_and_loses_no_line(parts):
    after = repaired("".join(parts), "file")
    assert boot_fault(after, "file") is None
    assert all(line in after for part in parts for line in part.splitlines() if line.isprintable())


def test_a_repair_keeps_the_operations_around_a_bad_one():
    after = repaired(f"[]\n{GOOD[0]}- id: [\n- id: z\n", "file")
    assert [line for line in after.splitlines() if not line.startswith("#")] == [
        "- id: a",
        "  disabled: true",
        "- id: z",
    ]
