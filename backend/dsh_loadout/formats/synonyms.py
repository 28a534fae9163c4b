"""Lists words that a task and a description often use for the same thing."""

_GROUPS = """folder directory, delete remove forget erase, list show see, get fetch retrieve recall, move rename,
update revise edit modify, create generate make build, search find, diff compare, go golang, js
javascript, ts typescript, k8s kubernetes, postgres postgresql, db database, repo repository, spec
specification, docs documentation, config configuration, auth authentication login, image picture photo
illustration, upgrade migrate, verify confirm check validate, error bug failure, ui interface frontend,
slides presentation deck, spreadsheet excel xlsx, email mail, audio voice speech, undo revert reset,
current today now, performance slow speed, review audit, comment annotate"""

SYNONYMS = {word: group.split() for group in _GROUPS.split(",") for word in group.split()}
