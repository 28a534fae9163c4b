"""What the encrypted store adds to a start, and to the first call that needs a secret."""

from tests.benchmarks.measuring import fresh_world, medians, ms, report
from tests.rig.keychain import Keychain
from tests.rig.mcp import fake

SECRETS = 100


def run(options):
    with fresh_world() as without, fresh_world() as in_file, fresh_world() as in_keychain:
        Keychain(in_keychain)
        worlds = (without, in_file, in_keychain)
        for world in worlds:
            for number in range(0 if world is without else SECRETS):
                world.post("secrets/set", name=f"S{number}", value=f"the secret {number}")
            world.add_server("one", fake(env={"A": "plain" if world is without else "${S0}"}))

        def stop_all():
            for world in worlds:
                world.kill_daemon()

        def restart_all():
            stop_all()
            for world in worlds:
                world.start()

        kinds = f"with no secret, and with {SECRETS} whose key is in a file or in gnome-keyring"
        starts = medians(*(world.start for world in worlds), before=stop_all)
        report(f"Starting the daemon {kinds}", ", ".join(map(ms, starts)), "No slower")
        calls = medians(*(lambda w=world: w.call("one", "echo") for world in worlds), runs=5, before=restart_all)
        report("The first call to a server after those starts, which needs one of them", ", ".join(map(ms, calls)))
