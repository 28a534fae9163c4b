import click

from dsh_loadout.cli.client import connect
from dsh_loadout.cli.outcomes import print_outcome
from dsh_loadout.cli.output import approve, counted, ignored_yes_option, print_problems, say, yes_option
from dsh_loadout.cli.progress import post_tracked
from dsh_loadout.cli.review import answers_for, option_option, option_rows, parse_answers, print_review
from dsh_loadout.cli.values import Wishes, value_options
from dsh_loadout.wire.kinds import KINDS
from dsh_loadout.wire.replies import Outcome, SuiteDetail
from dsh_loadout.wire.requests import AboutSuites, Configure, Install, Reviewed
from dsh_loadout.wire.rows import SuiteRow
from dsh_loadout.wire.suites import Option, UpdateReview
from dsh_loadout.wire.values import Choices

suites_argument = click.argument("suites", nargs=-1, required=True, metavar="SOURCE/SUITE...")


@click.command()
@suites_argument
@click.option("--without", multiple=True, metavar="KIND:NAME", help="Install this resource switched off.")
@option_option
@value_options
@yes_option
def install(
    suites: tuple[str, ...],
    *,
    without: tuple[str, ...],
    given: tuple[str, ...],
    secret: tuple[str, ...],
    plain: tuple[str, ...],
    yes: bool,
) -> None:
    """Show what suites bring, then install them. One that lives elsewhere is fetched first."""
    client = connect()
    details = [client.get("suite", SuiteDetail, id=suite) for suite in suites]
    if remote := [detail.row.id for detail in details if detail.row.remote and not detail.row.installed]:
        post_tracked(client, "suites/fetch", AboutSuites(remote))
        details = [client.get("suite", SuiteDetail, id=suite) for suite in suites]
    parts = [
        (detail.row.id, item.id, (item.name, f"{item.kind}:{item.name}"))
        for detail in details
        for item in detail.contents
    ]
    for name in without:
        if not any(name in spellings for *_, spellings in parts):
            raise click.BadParameter(f"no resource is called {name!r}", param_hint="--without")
    answers = parse_answers(given, [option for detail in details for option in detail.options])
    wishes = _wishes(secret, plain, {detail.row.id: detail.options for detail in details})
    new = [detail for detail in details if not detail.row.installed]
    if new and all(detail.row.installable for detail in new):
        _print_details(new)
        approve(f"Install {counted(len(new), 'suite')}?", yes)
    reviewed = [
        Reviewed(
            detail.row.id,
            detail.fingerprint,
            [key for suite, key, spellings in parts if suite == detail.row.id and set(spellings) & set(without)],
            *_answered(detail.row.id, detail.options, answers, wishes, yes or detail.row.installed),
        )
        for detail in details
    ]
    print_outcome(post_tracked(client, "install", Install(reviewed)))


@click.command()
@click.argument("suites", nargs=-1, metavar="[SOURCE/SUITE...]")
@option_option
@value_options
@yes_option
def update(
    suites: tuple[str, ...], given: tuple[str, ...], secret: tuple[str, ...], plain: tuple[str, ...], yes: bool
) -> None:
    """Show the updates that a refresh has found, then install them. By default, all suites are updated."""
    client = connect()
    rows = [client.get("suite", SuiteDetail, id=suite).row for suite in suites] or client.get("suites", list[SuiteRow])
    wanted = [row for row in rows if row.update or (suites and not row.installed)]
    reviews = [client.get("suite/update", UpdateReview, id=row.id) for row in wanted]
    if not reviews:
        say("There is no update. `dsh-loadout source refresh` looks for new ones.")
        return
    answers = parse_answers(given, [option for review in reviews for option in review.options])
    wishes = _wishes(secret, plain, {review.id: review.options for review in reviews})
    for review in reviews:
        say(
            f"{review.id} {review.from_version} -> {review.to_version}"
            if review.from_version != review.to_version
            else review.id
        )
        print_review(review.review)
        if review.edited:
            say("  The installed copy was edited here. The update undoes those edits; a rollback brings them back.")
        for change in review.files:
            say(f"{change.status}: {change.path}{' (can run)' * change.executable}")
            for line in (change.diff or "").splitlines():
                say(f"  {line}")
    approve(f"Update {counted(len(reviews), 'suite')}?", yes)
    reviewed = [
        Reviewed(review.id, review.fingerprint, [], *_answered(review.id, review.options, answers, wishes, yes))
        for review in reviews
    ]
    print_outcome(post_tracked(client, "update", Install(reviewed)))


@click.command()
@suites_argument
@ignored_yes_option
def rollback(suites: tuple[str, ...]) -> None:
    """Go back to the copy from before the last update. It needs no network."""
    print_outcome(connect().post("rollback", AboutSuites(list(suites)), Outcome))


@click.command()
@click.argument("suite", metavar="SOURCE/SUITE")
@option_option
@value_options
def configure(suite: str, given: tuple[str, ...], secret: tuple[str, ...], plain: tuple[str, ...]) -> None:
    """Show or change an installed suite's options."""
    client = connect()
    options = client.get("suite", SuiteDetail, id=suite).options
    is_change = bool(given or secret or plain)
    if is_change:
        answers, wishes = parse_answers(given, options), _wishes(secret, plain, {suite: options})
        request = Configure(suite, answers, wishes.choices(suite, option_rows(options, answers), yes=False))
        print_outcome(client.post("suites/configure", request, Outcome))
    for option in () if is_change else options:
        say(f"{option.key}={option.value or option.default}  {option.title}")


@click.command()
@suites_argument
@yes_option
def uninstall(suites: tuple[str, ...], yes: bool) -> None:
    """Show what would be removed, then uninstall suites."""
    client = connect()
    details = [client.get("suite", SuiteDetail, id=suite) for suite in suites]
    if all(detail.row.installed for detail in details):
        _print_details(details)
        approve(f"Uninstall {counted(len(details), 'suite')}?", yes)
    print_outcome(client.post("uninstall", AboutSuites([detail.row.id for detail in details]), Outcome))


def _wishes(secret: tuple[str, ...], plain: tuple[str, ...], options: dict[str, list[Option]]) -> Wishes:
    wishes = Wishes(secret, plain)
    wishes.check((suite, row) for suite, asked in options.items() for row in option_rows(asked, {}))
    return wishes


def _answered(
    suite: str, options: list[Option], given: dict[str, str], wishes: Wishes, yes: bool
) -> tuple[dict[str, str], Choices]:
    answers = answers_for(options, given, yes)
    return answers, wishes.choices(suite, option_rows(options, answers), yes)


def _print_details(details: list[SuiteDetail]) -> None:
    for detail in details:
        title = f"{detail.row.id} {detail.row.version}".rstrip()
        say(f"{title}: about {counted(detail.row.tokens, 'token')} in each request")
        for kind in KINDS:
            if names := [content.name for content in detail.contents if content.kind == kind]:
                say(f"  {kind}: {', '.join(names)}")
        if not detail.row.installed:
            print_review(detail.review)
            print_problems(*detail.row.problems, *(each for item in detail.contents for each in item.problems))
