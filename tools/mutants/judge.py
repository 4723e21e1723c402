"""A mutant passes when the suite fails it."""

from collections.abc import Sequence

from .catalog import Mutant, MutationError
from .workshop import Workshop


def count_kills(workshop: Workshop, mutants: Sequence[Mutant]) -> int:
    """Prints each verdict. Raises MutationError unless the undamaged copy passes."""
    workshop.synchronise()
    workshop.configure()
    workshop.build()
    profiles = sorted({mutant.profile for mutant in mutants})
    if case := workshop.first_failure(*(f"--profile={profile}" for profile in profiles)):
        raise MutationError(f"the undamaged copy fails {case}")
    return sum(_is_killed(workshop, mutant) for mutant in mutants)


def _is_killed(workshop: Workshop, mutant: Mutant) -> bool:
    profile = f"--profile={mutant.profile}"
    try:
        with workshop.mutated(mutant):
            workshop.build()
            case = workshop.first_failure(profile, f"--filter={mutant.cases}")
            case = case or workshop.first_failure(profile)
    except MutationError as error:
        print(f"ERROR     {mutant.name}: {error}", flush=True)
        return False
    print(f"killed    {mutant.name}, by {case}" if case else f"SURVIVED  {mutant.name}", flush=True)
    return case is not None
