"""Sets the limits on input. Input past a limit gets a quick refusal that names the limit."""

MIB = 1024 * 1024

ARCHIVE_PACKED_BYTES = 256 * MIB
ARCHIVE_UNPACKED_BYTES = 1024 * MIB
ARCHIVE_ENTRIES = 100_000
PATH_CHARACTERS = 4096
DOCUMENT_BYTES = 4 * MIB
DOCUMENT_DEPTH = 64
# YAML costs a hundred times what JSON does. The harness's largest patch file is a tenth of this.
YAML_BYTES = 256 * 1024
# Each key, scalar and collection. A server's row has about 25.
YAML_VALUES = 25_000
# A few lines of YAML aliases can stand for gigabytes.
ALIASED_CHARACTERS = 250_000
# A registry describes every version of a package in one document, which is read whole.
NPM_DOCUMENT_BYTES = 64 * MIB
REQUEST_BYTES = 8 * MIB
TOOLS_PER_SERVER = 5_000
# One message from a server or a bridge. A screenshot in a tool's result is a few MiB.
MESSAGE_BYTES = 32 * MIB
# A server's larger message is read past, to reach the next one. One that is larger than this too ends the connection.
SKIPPED_MESSAGE_BYTES = 1024 * MIB


def in_mib(limit: int) -> str:
    return f"{limit // MIB} MiB"
