"""DIPRE's loop: find known tuples, learn patterns, read new tuples, and again until nothing is new."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from heapq import nsmallest

from dipre_spider.bootstrap.admission import admit, covers, read_the_same
from dipre_spider.bootstrap.archive import Archive, Ref
from dipre_spider.bootstrap.lessons import with_neighbours
from dipre_spider.bootstrap.sites import Learned, Site
from dipre_spider.bootstrap.tasks import Learn, Look, Read
from dipre_spider.bootstrap.teaching import Teaching
from dipre_spider.extraction.confidence import HIGHEST, THRESHOLD, Known
from dipre_spider.extraction.documents import digest
from dipre_spider.extraction.folding import row_key, split_key
from dipre_spider.extraction.patterns import Pattern, Values
from dipre_spider.extraction.probe import FAR
from dipre_spider.extraction.reading import Row
from dipre_spider.extraction.scope import binding_clues, gaps_are_rare
from dipre_spider.extraction.shapes import is_cut_short

MAX_TEACHERS = 100_000  # new tuples looked for in one round
_WELL_TAUGHT = 5


@dataclass
class _Attempt:
    """A lesson for one site. If `afresh`, its patterns would replace the site's earlier ones."""

    site: Site
    examples: dict[str, list[Ref]]
    pages: list[Ref]
    afresh: bool


def run_rounds(teaching: Teaching, pages: Mapping[str, Sequence[Ref]], archive: Archive) -> list[Site]:
    """Learn all that can be learned from `pages`, which are given by site."""
    return _Rounds(teaching, pages, archive).run()


class _Rounds:
    def __init__(self, teaching: Teaching, pages: Mapping[str, Sequence[Ref]], archive: Archive) -> None:
        self.teaching, self.schema, self.archive = teaching, teaching.schema, archive
        self.sites = [Site(name, sorted(pages[name])) for name in sorted(pages)]
        self.seeds = teaching.keyed_seeds
        self.known = dict(self.seeds)
        self.round = 0

    def run(self) -> list[Site]:
        fresh = dict(self.seeds)
        sought = set(fresh)
        least = min(3, max(map(_distinct_values, fresh), default=0), len(self.schema.literal))
        while fresh:
            self.round += 1
            self._look_for(fresh)
            self._learn([attempt for site in self.sites if (attempt := self._plan(site))])
            # Chance sightings may have crowded out the real ones, so a site with no pattern gets a second sample.
            self._learn([attempt for site in self.sites if not site.accepted and (attempt := self._plan(site))])
            self.known = {}
            for rows in [*(site.rows for site in reversed(self.sites)), self.seeds]:
                self.known.update(rows)
            new = [key for key, values in self.known.items() if key not in sought and self._can_teach(values)]
            sought.update(new)
            chosen = sorted(nsmallest(MAX_TEACHERS, new, key=digest))
            fresh = {key: self.known[key] for key in chosen if _distinct_values(key) >= least}
        return self.sites

    def _can_teach(self, values: Values) -> bool:
        filled = all(values[f] for f in self.schema.literal) and sum(map(bool, values)) >= min(2, len(values))
        return filled and not any(map(is_cut_short, values))

    def _look_for(self, fresh: dict[str, Values]) -> None:
        keys, owners = list(fresh), dict[Ref, Site]()
        for site in self.sites:
            skipped = () if self._tutors(site) else site.touched if site.rows.keys() >= fresh.keys() else site.read
            owners.update((ref, site) for ref in site.refs if ref.id not in skipped)
        for ref, sightings in self.archive.look(Look(tuple(fresh.values()), self.schema.literal), list(owners)):
            site = owners[ref]
            for sighting in sightings:
                key = keys[sighting.known]
                # Among thousands of found tuples, many share a long page with their other values by chance.
                likely = sighting.in_title or sighting.spread < FAR or len(fresh) < 100
                if likely and not site.echoes(key, ref):
                    site.sightings.add(key, sighting, ref)

    def _plan(self, site: Site) -> _Attempt | None:
        seen = [key for key in site.sightings.tuples if key in self.known]
        tutors = self._tutors(site)
        foreign = [key for key in seen if key in self.seeds or any(key in other.rows for other in tutors)]
        afresh = bool(tutors) and len(set(foreign) - site.tried) >= 3
        if afresh:
            examples = site.sightings.choose(foreign, self.seeds, ())
        elif set(seen) <= site.tried:
            return None
        else:  # a lone earlier example may find a partner now
            wanted = [key for key in seen if key not in site.tried or (len(site.tried) < 6 and not site.accepted)]
            examples = site.sightings.choose(wanted, self.seeds, site.read)
        if len(examples) < 2:
            return None
        site.tried.update(foreign if afresh else examples)
        others = site.refs if afresh else [ref for ref in site.refs if ref.id not in site.read]
        return _Attempt(
            site, examples, with_neighbours((r for refs in examples.values() for r in refs), others), afresh
        )

    def _tutors(self, site: Site) -> list[Site]:
        """The sites whose rows may teach this one anew. Those that it taught itself would only echo its mistakes."""
        if not site.accepted:
            return []
        first = site.accepted[0]
        lacking = len(first.pattern.shown) < len(self.schema.fields)
        if not lacking and any(len(learned.agreement.agreed) >= _WELL_TAUGHT for learned in site.accepted):
            return []
        others = (other for other in self.sites if other is not site and other.accepted)
        return [other for other in others if other.accepted[0].round <= first.round or lacking]

    def _lesson(self, attempt: _Attempt) -> tuple[Learn, list[Ref]]:
        examples = tuple(self.known[key] for key in attempt.examples)
        shown_on = tuple(tuple(map(attempt.pages.index, refs)) for refs in attempt.examples.values())
        borrowed = self.seeds.keys().isdisjoint(attempt.examples)
        return Learn(attempt.site.name, self.schema, examples, shown_on, borrowed), attempt.pages

    def _learn(self, attempts: list[_Attempt]) -> None:
        known = Known(self.known, self.schema)
        for attempt, patterns in zip(attempts, self.archive.learn(list(map(self._lesson, attempts))), strict=True):
            site = attempt.site
            had = {learned.pattern.fingerprint for learned in site.learned if not attempt.afresh}
            patterns = list({p.fingerprint: p for p in patterns if p.fingerprint not in had}.values())
            if not patterns:
                continue
            has_own_pages = any(p.anchor is None for p in [*patterns, *(learned.pattern for learned in site.accepted)])
            read = list(self.archive.read(Read(tuple(patterns), with_links=has_own_pages), site.refs))
            found = [{ref: rows[n] for ref, rows in read if rows[n]} for n in range(len(patterns))]
            results = [self._verify(attempt, *pair, known) for pair in zip(patterns, found, strict=True)]
            results = [learned for learned in results if not any(covers(other, learned) for other in results)]
            # The site's first layout is its surest, not the one with most examples: that may be a side list.
            first, *later = sorted(
                results, key=lambda learned: (-round(learned.pattern.confidence, 1), learned.is_list)
            )
            if attempt.afresh:
                if not self._improves(first, site.accepted[0], known):
                    continue
                site.learned, site.read, site.touched, site.rows = [], set(), set(), {}
            admit(site, first, self.teaching)
            for learned in later:
                wider = Known(site.rows | self.known, self.schema)
                admit(site, self._verify(attempt, learned.pattern, learned.pages, wider), self.teaching)

    def _improves(self, new: Learned, old: Learned, known: Known) -> bool:
        """Whether a pattern learned afresh has more fields than the old one, or gives back more known tuples."""
        before = known.compare(old.pattern, (row for rows in old.pages.values() for row in rows))
        gain = len(new.pattern.shown) - len(old.pattern.shown), len(new.agreement.agreed) - len(before.agreed)
        return new.pattern.confidence >= THRESHOLD and gain > (0, 0)

    def _verify(self, attempt: _Attempt, pattern: Pattern, pages: dict[Ref, list[Row]], known: Known) -> Learned:
        """Run over the whole site, how far does the pattern reach, and how well does it agree with what is known?"""
        every = [row for rows in pages.values() for row in rows]
        pattern = known.with_decimal_marks(pattern, every)
        agreement = known.compare(pattern, every)
        verdict = self._verdict(attempt.site, pattern, pages)
        if verdict is None:
            by_url = {ref.url: rows for ref, rows in pages.items()}
            binding = binding_clues(pattern, by_url, agreement.rows)
            pattern = replace(pattern, binding=binding, gaps_are_rare=gaps_are_rare(pattern, by_url), confidence=1.0)
        regexes = [(f, kind) for f, kind in enumerate(self.schema.types) if kind.regex]
        learned = Learned(pattern, self.round, agreement, [], attempt.pages, pages, regexes, judged=verdict is not None)
        if verdict is None:
            inside = [row for ref in pages for row, confidence in learned.rows(ref) if confidence >= THRESHOLD]
            learned.agreement = known.compare(pattern, inside)
            learned.agreement.contradicted -= {row_key(values) for values, _ in self.teaching.accepted}
            rejections = len({row.key for row in inside if row.key in self.teaching.rejected})
            confidence = learned.agreement.confidence(rejections, len(inside))
        else:
            confidence = HIGHEST * verdict
        learned.pattern = replace(pattern, confidence=confidence)
        learned.teachers = [key for key in attempt.examples if key in agreement.agreed]
        return learned

    def _verdict(self, site: Site, pattern: Pattern, pages: dict[Ref, list[Row]]) -> bool | None:
        """What the user said of this pattern, or of one that reads the same rows: new examples may reword a pattern."""
        for judged, accepted in self.teaching.verdicts:
            if judged.fingerprint == pattern.fingerprint:
                return accepted
        for judged, accepted in self.teaching.verdicts:
            if judged.site == site.name:
                theirs = self.archive.read(Read((judged,)), site.refs)
                if read_the_same(pages, {ref: rows for ref, [rows] in theirs}):
                    return accepted
        return None


def _distinct_values(key: str) -> int:
    """A row whose fields repeat each other, as (piano, piano, piano) does, seems to stand wherever one word does."""
    values = set(split_key(key))
    return sum(not any(value in other for other in values if other != value) for value in values)
