"""Provides what routes are written with. A route asks for a dependency by naming a parameter after it."""

from functools import partial

import litestar
from litestar.di import NamedDependency
from litestar.params import SkipValidation

from dsh_loadout.daemon.wiring import Daemon
from dsh_loadout.web.lifetime import Lifetime

TheDaemon = NamedDependency[SkipValidation[Daemon]]
TheLifetime = NamedDependency[SkipValidation[Lifetime]]

# Litestar would answer 201, and most of ours create nothing.
post = partial(litestar.post, status_code=200)
