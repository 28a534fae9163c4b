"""What a route can ask for by naming a parameter after it."""

from litestar.di import NamedDependency
from litestar.params import SkipValidation

from dsh_loadout.operations.signing_in import SignIns
from dsh_loadout.state.console import Console
from dsh_loadout.web.lifetime import Lifetime

TheConsole = NamedDependency[SkipValidation[Console]]
TheLifetime = NamedDependency[SkipValidation[Lifetime]]
TheSignIns = NamedDependency[SkipValidation[SignIns]]
