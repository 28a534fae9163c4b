import io
import os
import tarfile
import zipfile

import pytest

from dsh_loadout.system import limits
from dsh_loadout.system.archives import unpack
from dsh_loadout.system.progress import unreported
from dsh_loadout.wire.problems import Fault, Refusal
from tests.rig.files import pack, write


@pytest.fixture
def target(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def tar_of(path, *members):
    with tarfile.open(path, "w:gz") as tar:
        for name, kind, text in members:
            member = tarfile.TarInfo(name)
            member.type = kind
            if kind == tarfile.REGTYPE:
                member.size = len(text)
            else:
                member.linkname = text
            tar.addfile(member, io.BytesIO(text.encode()))
    return path


@pytest.mark.parametrize("kind", ["gztar", "zip", "tar", "xztar"])
def test_the_wrapper_folder_goes_and_the_executable_bit_stays(tmp_path, target, kind):
    folder = write(tmp_path / "wrapper", {"run.sh": "true", "a/b.md": "text", "a/._b.md": "litter"})
    (folder / "run.sh").chmod(0o755)
    root, problems = unpack(pack(folder, tmp_path / "archive", kind), target, unreported)
    assert problems == []
    assert os.listdir(root / "a") == ["b.md"]
    assert (root / "a/b.md").read_text() == "text"
    assert os.access(root / "run.sh", os.X_OK)


def test_entries_that_would_leave_are_refused_one_by_one(tmp_path, target):
    (tmp_path / "private").write_text("private")
    archive = tar_of(
        tmp_path / "archive.tgz",
        ("good", tarfile.REGTYPE, "good"),
        ("alias", tarfile.SYMTYPE, "good"),
        ("twin", tarfile.LNKTYPE, "good"),
        ("../up", tarfile.REGTYPE, "x"),
        (str(tmp_path / "absolute"), tarfile.REGTYPE, "x"),
        ("hard", tarfile.LNKTYPE, "../private"),
        ("out", tarfile.SYMTYPE, ".."),
        ("out/through", tarfile.SYMTYPE, "x"),
        ("chain", tarfile.SYMTYPE, "here/../private"),
        ("here", tarfile.SYMTYPE, "."),
    )
    root, problems = unpack(archive, target, unreported)
    refused = {problem.facts["path"] for problem in problems}
    assert refused == {"../up", str(tmp_path / "absolute"), "hard", "out", "out/through", "chain"}
    assert sorted(os.listdir(root)) == ["alias", "good", "here", "twin"]
    assert sorted(os.listdir(tmp_path)) == ["archive.tgz", "out", "private"]


def test_a_zip_entry_that_would_leave_is_refused_rather_than_renamed(tmp_path, target):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as bundle:
        bundle.writestr("..\\up", "x")
        bundle.writestr("good", "x")
    root, problems = unpack(tmp_path / "a.zip", target, unreported)
    assert os.listdir(root) == ["good"]
    assert [problem.code for problem in problems] == [Fault.PATH_ESCAPES]


@pytest.mark.parametrize("limit", ["ARCHIVE_PACKED_BYTES", "ARCHIVE_UNPACKED_BYTES", "ARCHIVE_ENTRIES"])
def test_a_tar_past_a_limit_is_refused_with_nothing_written(tmp_path, target, monkeypatch, limit):
    archive = tar_of(tmp_path / "a.tgz", *[(name, tarfile.REGTYPE, "x") for name in "abc"])
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(Refusal) as caught:
        unpack(archive, target, unreported)
    assert caught.value.problem.code == Fault.TOO_LARGE
    assert list(target.iterdir()) == []


def test_a_tar_at_the_limits_is_unpacked_whatever_its_names_add(tmp_path, target, monkeypatch):
    names = [letter * 150 for letter in "ab"]
    archive = tar_of(tmp_path / "a.tgz", *[(name, tarfile.REGTYPE, "x" * 1500) for name in names])
    monkeypatch.setattr(limits, "ARCHIVE_ENTRIES", 2)
    monkeypatch.setattr(limits, "ARCHIVE_UNPACKED_BYTES", 3000)
    assert sorted(os.listdir(unpack(archive, target, unreported)[0])) == names


@pytest.mark.parametrize("kind", ["gztar", "zip", "tar"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_cut_off_archive_is_refused(tmp_path, target, kind, kept):
    archive = pack(write(tmp_path / "w", {"a": os.urandom(100_000)}), tmp_path / "archive", kind)
    os.truncate(archive, int(archive.stat().st_size * kept))
    with pytest.raises(Refusal) as caught:
        unpack(archive, target, unreported)
    assert caught.value.problem.code is Fault.BAD_ARCHIVE


@pytest.mark.parametrize(
    ("kind", "size"), [(tarfile.XHDTYPE, 2**40), (tarfile.GNUTYPE_LONGNAME, 2**40), (tarfile.REGTYPE, -512)]
)
def test_a_tar_header_with_an_absurd_size_is_refused_before_it_is_read(tmp_path, target, kind, size):
    header = tarfile.TarInfo("odd")
    header.type, header.size = kind, size
    (tmp_path / "a.tar").write_bytes(tarfile.TarInfo("first").tobuf() + header.tobuf(tarfile.GNU_FORMAT) + bytes(1024))
    with pytest.raises(Refusal, match="a header claims"):
        unpack(tmp_path / "a.tar", target, unreported)


@pytest.mark.parametrize(
    ("name", "code"), [("a/" * 65 + "b", Fault.TOO_DEEP), ("é\0b", Fault.BAD_ARCHIVE)], ids=["deep", "nul"]
)
def test_a_name_that_we_cannot_unpack_is_refused(tmp_path, target, name, code):
    with pytest.raises(Refusal) as caught:
        unpack(tar_of(tmp_path / "a.tgz", (name, tarfile.REGTYPE, "x")), target, unreported)
    assert caught.value.problem.code is code


@pytest.mark.parametrize(
    ("compression", "limit", "said"),
    [
        (zipfile.ZIP_DEFLATED, ("limits.ARCHIVE_ENTRIES", 2), "2 entries"),
        (zipfile.ZIP_DEFLATED, ("archive_entries.ZIP_DIRECTORY_BYTES", 100), "its list of entries"),
        (zipfile.ZIP_BZIP2, ("limits.ARCHIVE_ENTRIES", 3), "deflate"),
    ],
)
def test_a_zip_that_would_cost_too_much_is_refused_with_nothing_written(
    tmp_path, target, monkeypatch, compression, limit, said
):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", compression) as bundle:
        for name in "abc":
            bundle.writestr(name, "x")
    monkeypatch.setattr(f"dsh_loadout.system.{limit[0]}", limit[1])
    with pytest.raises(Refusal, match=said):
        unpack(tmp_path / "a.zip", target, unreported)
    assert list(target.iterdir()) == []
