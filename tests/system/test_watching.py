import queue

from dsh_loadout.system.watching import Watch, WatchedPaths
from tests.rig.files import write
from tests.rig.waiting import PATIENCE_SECONDS


def test_a_tree_that_a_link_makes_huge_is_watched_near_its_top_and_not_through_the_link(tmp_path):
    far = write(tmp_path / "far", {f"{number}/file": "" for number in range(5)})
    tree = write(tmp_path / "project" / "skills", {"one/SKILL.md": ""})
    (tree / "link").symlink_to(far)

    def heard(most_folders):
        reports, paths = queue.Queue(), set()
        watch = Watch(WatchedPaths(frozenset({str(tree)}), most_folders=most_folders), reports.put)
        try:
            write(far, {"0/file": "new"})
            write(tree, {"one/SKILL.md": "new"})
            while str(tree / "one/SKILL.md") not in paths:
                paths.update(reports.get(timeout=PATIENCE_SECONDS))
        finally:
            watch.close()
        return str(tree / "link/0/file") in paths

    assert heard(20) is True
    assert heard(5) is False
