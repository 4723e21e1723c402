"""What the driver does in a walk. Each tactic plays a few operations, chosen by the dice."""

import itertools
from collections.abc import Callable, Iterable
from random import Random

from ...device.notation import Term, command_of, show
from . import operations as ops
from .engines import virtual_pages
from .game import RECLAIM, DeviceGame
from .honest import Honest
from .hostile import Hostile
from .judge import MODEL

_BURST = 3  # operations of a tactic that has no errand
_MEDDLING = 0.25  # the share of an errand's operations
_ROOM = 5  # pages, for a context with an allocation


class Tactics:
    """For a game that has been started. `play` plays a move of it."""

    def __init__(self, game: DeviceGame, play: Callable[[str], None], random: Random) -> None:
        self._judge = game.judge
        self._play = play
        self._random = random
        self._ledger = ledger = game.judge.ledger
        self._honest = Honest(ledger, random)
        self._hostile = Hostile(MODEL, random, ledger, ledger.host, ledger.page_sizes)

    def _chance(self, share: float) -> bool:
        return self._random.random() < share

    def _working(self, *kinds: str) -> list[int]:
        """One channel whose context has not faulted, if there is any."""
        found = ops.channels(self._ledger, *kinds)
        found = [n for n in found if not self._ledger.context_of(n)["faulted"]]
        return self._random.sample(found, min(1, len(found)))

    # Ways to deliver operations. Whatever the runtimes have sent, the driver may replay later.

    def _run(self, operations: Iterable[Term]) -> None:
        for operation in operations:
            self._play(show(self._hostile.relay(operation, faithful=1)))

    def _meddle(self, errand: Iterable[Term]) -> None:
        for operation in errand:
            if self._chance(_MEDDLING):
                self._deliver(self._hostile.meddle(operation))
            else:
                self._deliver(self._hostile.relay(operation, faithful=1))

    def _try(self, *makers: Callable[[], Term], faithful: float = 0.9) -> None:
        for _ in range(_BURST):
            self._deliver(self._hostile.relay(self._random.choice(makers)(), faithful))

    def _deliver(self, operation: Term | None) -> None:
        """A kernel's fault may cost a device seconds, so only the end of a walk risks one."""
        if operation is None:
            return
        command, carrier = command_of(operation), operation.get("carrier", ops.BOOTSTRAP)
        launch = command["op"] == "LAUNCH" and carrier in self._ledger.channel
        if not launch or virtual_pages(command) <= self._ledger.space(carrier).keys():
            self._play(show(operation))

    # The start and the end of a walk.

    def begin(self) -> None:
        self._run([ops.bind()])
        self.keep_a_victim()
        self._run(self._honest.newcomer(self._random.choice(("normal", "secure"))))

    def keep_a_victim(self) -> None:
        """A secure context that runs, with secrets and perhaps with code and a second channel."""
        if self._working("secure") or self._judge.halted:
            return
        self._make_room()
        self._run(self._honest.newcomer("secure"))
        for victim in self._working("secure"):
            if self._judge.images and self._chance(0.7):
                self._run(self._honest.load_code(victim))
            if self._chance(0.6):
                self._run(self._honest.sibling(victim, share=self._chance(0.4)))

    def _make_room(self) -> None:
        """Ends the contexts that have faulted, and others while the device is nearly full."""
        ledger = self._ledger
        for channel in self._random.sample(users := ops.channels(ledger), len(users)):
            full = len(ledger.free) < _ROOM or not ops.channels(ledger, "unused")
            if channel in ops.channels(ledger) and (full or ledger.context_of(channel)["faulted"]):
                self._run(self._honest.audit([channel]))
                self._run([ops.submit(ops.BOOTSTRAP, ops.untagged("CH_DESTROY", channel=channel))])

    def end(self) -> None:
        self._run(self._honest.audit(ops.channels(self._ledger)))
        if self._chance(0.3):
            self._launch_astray()
        if self._chance(0.2) or self._judge.halted:
            self._run([{"op": "RESET"}])
            self._run(self._honest.audit([]))
        self._play(RECLAIM)

    def _launch_astray(self) -> None:
        """A kernel reads an address that its context has just freed."""
        for channel in ops.channels(self._ledger, "secure"):
            pages = ops.mapped(self._ledger, channel)
            if self._ledger.context_of(channel)["modules"] and len(pages) > 1:
                self._run(self._honest.free(channel, pages[0]))
                self._run(self._honest.launch(channel, 2 * pages[-1] + 1, 2 * pages[0] + 1))

    # Honest errands, with which the driver meddles.

    def newcomer(self) -> None:
        self._make_room()
        self._meddle(self._honest.newcomer("secure" if self._chance(0.6) else "normal"))

    def sibling(self) -> None:
        self._make_room()
        for channel in self._working("secure"):
            self._meddle(self._honest.sibling(channel, share=self._chance(0.4)))

    def allocate(self) -> None:
        page_size = self._random.choice(self._ledger.page_sizes)
        for channel in self._working():
            self._meddle(self._honest.allocate(channel, page_size))

    def free(self) -> None:
        for channel in self._working("secure"):
            if space := sorted(self._ledger.space(channel)):
                self._lose(self._honest.free(channel, self._random.choice(space)))

    def dismiss(self) -> None:
        for channel in self._working("secure"):
            self._lose(self._honest.dismiss(channel))

    def revive(self) -> None:
        """A channel joins and ends. The driver then plays its life again, as its keys sealed it."""
        self._make_room()
        for channel in self._working("secure"):
            known, life = set(ops.channels(self._ledger)), []
            for operation in self._honest.sibling(channel, share=True):
                life.append(operation)
                self._run([operation])
            for new in set(ops.channels(self._ledger)) - known:
                life += [self._hostile.access(new), *self._honest.dismiss(new)]
                self._run(life[-2:])
                if self._chance(0.5):  # the number comes to the context again
                    self._run(
                        [
                            ops.submit(
                                ops.BOOTSTRAP, ops.authorised(self._ledger, life[0]["message"])
                            )
                        ]
                    )
                self._run(life)

    def withhold(self) -> None:
        """A channel joins but gets no tables. The runtime uses it, and then its first one."""
        self._make_room()
        ledger = self._ledger
        for channel in self._working("secure"):
            known, pages = set(ops.channels(ledger)), ops.mapped(ledger, channel)
            self._run(itertools.islice(self._honest.sibling(channel, share=True), 1))
            for new in set(ops.channels(ledger)) - known if pages else ():
                to, source = 2 * pages[0] + 1, 2 * pages[-1]
                read = ops.plain("READ", address=source, size=1)
                if ledger.context_of(new)["modules"] and self._chance(0.5):
                    self._run(self._honest.launch(new, to, source))
                self._run(ops.send(ledger, each, read) for each in (new, channel))

    def _lose(self, errand: Iterable[Term]) -> None:
        """After the errand, each channel tries an address that its context has lost."""
        ledger = self._ledger
        before = {channel: set(ledger.space(channel)) for channel in ops.channels(ledger)}
        self._meddle(errand)
        for channel, pages in before.items():
            for virtual in sorted(pages.difference(ledger.space(channel)))[:1]:
                read = ops.plain("READ", address=2 * virtual + 1, size=1)
                self._run([ops.send(ledger, channel, read)])

    def work(self) -> None:
        for channel in self._working("secure") if self._judge.images else ():
            loaded = self._ledger.context_of(channel)["modules"]
            self._meddle(self._honest.work(channel) if loaded else self._honest.load_code(channel))

    def expose(self) -> None:
        """A careless runtime takes unprotected pages, and may even load a module from them."""
        ledger = self._ledger
        for channel in self._working("secure"):
            page_size = self._random.choice(ledger.page_sizes)
            self._run(self._honest.allocate(channel, page_size, protected=False))
            exposed = [
                v for v, use in ledger.space(channel).items() if use.page in ledger.unprotected
            ]
            if exposed and ledger.context_of(channel)["auth_dec"]:
                self._run(self._honest.load_module(channel, exposed[0], 1))

    # The driver's own operations.

    def reset(self) -> None:
        if self._chance(0.2):  # it undoes all that the walk has built
            self._run([{"op": "RESET"}])
            self.begin()

    def make_channels(self) -> None:
        self._try(self._hostile.create, self._hostile.join)

    def change_tables(self) -> None:
        self._try(self._hostile.link, self._hostile.link, self._hostile.unlink)

    def map(self) -> None:
        self._try(self._hostile.map)

    def take_back(self) -> None:
        self._try(*[self._hostile.unmap] * 6, self._hostile.destroy)

    def access(self) -> None:
        hostile = self._hostile
        self._try(hostile.access, hostile.measure, hostile.fill, hostile.copy_within)

    def use_code(self) -> None:
        hostile = self._hostile
        code = [hostile.bring_code, hostile.use_module] if self._judge.images else []
        self._try(hostile.copy, *code)

    def pry(self) -> None:
        self._try(*[self._hostile.mmio] * 5, *[self._hostile.look] * 2, self._hostile.bind)

    def replay(self) -> None:
        self._try(self._hostile.replay)

    def forge(self) -> None:
        """Alters, misdirects or reorders messages, and withholds the genuine ones."""
        hostile = self._hostile
        self._try(hostile.access, hostile.unmap, hostile.join, hostile.measure, faithful=0)
