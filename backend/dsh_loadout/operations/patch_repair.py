"""Comments out whatever in the harness's patch files stops it booting."""

from dsh_loadout.formats.patch_repair import boot_fault, repaired
from dsh_loadout.formats.stored_state import State
from dsh_loadout.operations.harness_servers import back_up
from dsh_loadout.operations.writer import Change, Writer
from dsh_loadout.queries.harness_patches import as_harness_reads, patch_contents
from dsh_loadout.state.history import FileEdit
from dsh_loadout.system.home import shorten
from dsh_loadout.wire.replies import Outcome


async def repair_patches(writer: Writer) -> Outcome:
    """Backs up and repairs each broken patch file. No harness needs to be running."""
    operation = writer.activity.begin("repair")

    def plan(state: State) -> Change:
        broken = [
            (path, content)
            for path, content in patch_contents(writer.home)
            if boot_fault(as_harness_reads(content), str(path))
        ]
        operation.set_subjects([shorten(path) for path, _ in broken])
        for _, content in broken:
            back_up(writer.home, content)
        return Change(
            state,
            tuple(
                FileEdit(str(path), content, repaired(as_harness_reads(content), str(path)).encode())
                for path, content in broken
            ),
        )

    return await writer.commit(operation, plan)
