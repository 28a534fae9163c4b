"""What routes are written with. One asks for each of the dependencies by naming a parameter after it."""

from functools import partial

import litestar
from litestar.di import NamedDependency
from litestar.params import SkipValidation

from dsh_loadout.calls.sign_in import SignIns
from dsh_loadout.state.console import Console
from dsh_loadout.web.lifetime import Lifetime

TheConsole = NamedDependency[SkipValidation[Console]]
TheLifetime = NamedDependency[SkipValidation[Lifetime]]
TheSignIns = NamedDependency[SkipValidation[SignIns]]

# Litestar would answer 201, and most of ours create nothing.
post = partial(litestar.post, status_code=200)
