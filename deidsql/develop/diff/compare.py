"""Goes through two manifests, and says where each change is and which published tables it reaches."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from deidsql.develop.diff import settings
from deidsql.develop.diff.changes import Change, Diff, Entry, Finding, Verdict, code
from deidsql.develop.diff.columns import codes_of, compare_column, is_personal, judge_new, new_waivers
from deidsql.develop.diff.pairing import pair_columns, pair_models, whole, with_sources_renamed, without_parts
from deidsql.develop.diff.places import Places
from deidsql.develop.diff.rows import compare_rows, conditions_behind
from deidsql.develop.diff.settings import compare_recognizers, compare_settings, compare_spaces
from deidsql.develop.diff.tests import compare_tests, compare_waivers, named_tests
from deidsql.project.settings import FILE

_MERGED_BY = ("unique_key", "watermark")


def compare(before: Entry, after: Entry, root: Path) -> Diff:
    """`root` is today's project, in whose files the settings' lines are looked up."""
    return _Comparison(*without_parts(with_sources_renamed(before, after), after), root).run()


class _Comparison:
    def __init__(self, before: Entry, after: Entry, root: Path) -> None:
        self.before, self.after = before, after
        self.old = {name: model for name, model in before["models"].items() if model["published"]}
        self.new = {name: model for name, model in after["models"].items() if model["published"]}
        self.former = pair_models(before["models"], after["models"])
        self.renamed = {old.lower(): new for new, old in self.former.items()}
        # Of the tables that were published and still are: the former name of each column.
        self.kept = {
            name: pair_columns(self.old[self.former[name]]["columns"], model["columns"])
            for name, model in self.new.items()
            if self.former.get(name) in self.old
        }
        self.changes: dict[tuple[str, ...], Change] = {}
        self.places = Places(before, after, root)

    def run(self) -> Diff:
        self._sources()
        self._project()
        self._columns()
        for name, model in self.after["models"].items():
            self._model(name, model)
        self._rows()
        self._other_tests()
        for change in self.changes.values():
            change.downstream = [name for name in self._reached(change.tables) if name not in change.tables]
            change.tables = [name for name in change.tables if name in self.new or name not in self.after["models"]]
        changes = sorted(self.changes.values(), key=lambda change: change.verdict.rank)
        return Diff(changes, list(self._new_pseudonyms()), list(self._rebuilds()))

    def _add(self, finding: Finding, place: str, tables: Iterable[str] = (), about: str = "") -> None:
        """One edit that reaches several tables is one change."""
        verdict, sentence = finding[0], f"{about}: {finding[1]}" if about else finding[1]
        change = self.changes.setdefault((verdict, sentence, place), Change(verdict, sentence, place))
        change.tables += [name for name in tables if name not in change.tables]

    def _reached(self, names: Iterable[str]) -> list[str]:
        """The published tables that read these models or sources, however indirectly."""
        reached = set(names)
        for name, model in self.after["models"].items():
            if not reached.isdisjoint([*model["refs"], *model["sources"]]):
                reached.add(name)
        return [name for name in self.new if name in reached]

    def _made_from(self, label: str) -> list[str]:
        return [
            name for name, model in self.new.items() if any(whole(form["column"]) == label for form in _forms([model]))
        ]

    def _sources(self) -> None:
        for name, source in self.after["sources"].items():
            if old := self.before["sources"].get(name):
                for setting, finding in compare_settings(settings.SOURCE, old, source):
                    self._add(finding, self.places.below(source["place"], setting), self._reached([name]), code(name))
                place, tables = source["place"], self._reached([name])
                for finding in settings.compare_references(old["references"], source["references"]):
                    self._add(finding, self.places.below(place, "references"), tables, code(name))
                if old["rows"] != source["rows"]:
                    self._add((Verdict.UNKNOWN, "`subset` or `exclude` takes other rows"), place, tables, code(name))
                was, now = old["found_by"].items(), source["found_by"].items()
                if moved := sorted(now - was or was - now):
                    said = f"{code(moved[0][0])} has changed, so it may have other people, or other data in its columns"
                    self._add((Verdict.UNKNOWN, said), self.places.below(place, moved[0][0]), tables, code(name))
                own = [test for test in old["tests"] if not test["of_column"] or test["column"] in source["columns"]]
                self._tests(name, name, own, source["tests"], {})
        old, new = (_source_columns(manifest) for manifest in (self.before, self.after))
        forms = _forms(self.new.values())
        searched = {whole(form["column"]) for form in forms if any(step["searched"] for step in form["steps"])}
        found: list[tuple[str, Finding]] = []
        for label in filter(old.__contains__, new):
            found += [(label, one) for _, one in compare_settings(settings.SOURCE_COLUMN, old[label], new[label])]
            found += [(label, finding) for finding in settings.compare_classes(old[label], new[label])]
            if old[label]["hierarchy"] != new[label]["hierarchy"] and label in searched:
                found.append((label, (Verdict.UNKNOWN, "its `hierarchy` has changed, so finer values may show")))
        found += compare_spaces(_entities(old), _entities(new), "entity")
        for label, finding in found:
            self._add(finding, new[label]["place"], self._made_from(label), code(label))

    def _project(self) -> None:
        old, new = self.before["settings"], self.after["settings"]
        if scrubbed := [name for name, model in self.new.items() if _uses(model, "scrubs")]:
            for setting, finding in compare_settings(settings.TEXT, old["text"], new["text"]):
                self._add(finding, self.places.below(FILE, setting), scrubbed)
        for finding in compare_recognizers(old["text"], new["text"]):
            self._add(finding, self.places.below(FILE, "recognizers"), scrubbed)
        keyed = [name for name, model in self.new.items() if _uses(model, "keyed")]
        dated = [name for name in self.kept if _counts_days(self.old[self.former[name]], self.new[name])]
        for setting, finding in compare_settings(settings.PROJECT, old, new):
            if tables := keyed if setting == "key" else dated:
                self._add((finding[0], settings.SAID[setting]), self.places.below(FILE, setting), tables)
        was = {name: self.old[self.former[name]]["config"]["scope"] for name in keyed if name in self.kept}
        now = {name: self.new[name]["config"]["scope"] for name in was}
        for name, finding in compare_spaces(was, now, "scope"):
            self._add(finding, self.places.setting(name, "scope"), [name])

    def _columns(self) -> None:
        dropped: dict[tuple[str, str], Entry] = {}
        for name, model in self.old.items():
            today = self.renamed.get(name.lower(), name)
            kept = self.kept.get(today, {}).values()
            dropped |= {(today, own): column for own, column in model["columns"].items() if own not in kept}
        published, gone = _forms(self.old.values()), [form for one in dropped.values() for form in one["forms"]]
        told: dict[tuple[str, str], Change] = {}
        for name, model in self.new.items():
            for own, column in model["columns"].items():
                former = self.kept.get(name, {}).get(own)
                old = self.old[self.former[name]]["columns"][former] if former else None
                findings = [
                    *(compare_column(old, column) if old else judge_new(column, published, gone)),
                    *new_waivers(old, column),
                ]
                if findings:
                    self._add_column(f"{name}.{own}", column, findings, told)
        for (name, own), column in dropped.items():
            if name in self.kept and is_personal(column):
                self._add((Verdict.STRONGER, f"{code(f'{name}.{own}')} is gone"), self.new[name]["path"], [name])
            elif name not in self.kept:
                path = self.after["models"].get(name, {}).get("path") or column["place"].rpartition(":")[0]
                self._add((Verdict.STRONGER, f"{code(name)} is no longer published"), path, [name])

    def _add_column(
        self, label: str, column: Entry, findings: list[Finding], told: dict[tuple[str, str], Change]
    ) -> None:
        """One sentence, of its worst findings. A column that copies another's change is told with that one."""
        verdict = min((verdict for verdict, _ in findings), key=lambda verdict: verdict.rank)
        said = "; it ".join(dict.fromkeys(said for own, said in findings if own is verdict))
        passed = [step for origin in column["origins"] for step in origin["path"]]
        change = next((told[step, said] for step in passed if (step, said) in told), None)
        if change is None or verdict is Verdict.NEW:
            change = Change(verdict, f"{code(label)} {said}", column["place"], [label.partition(".")[0]])
            self.changes[(label,)] = change
        change.columns.append(label)
        told[label, said] = change

    def _model(self, name: str, model: Entry) -> None:
        old = self.before["models"].get(self.former.get(name))
        columns = pair_columns(old["columns"], model["columns"]) if old else {}
        today = {former.lower(): own for own, former in columns.items()}
        gone = {own.lower() for own in old["columns"]} - today.keys() if old else set()

        def still_there(entries: list[Entry]) -> list[Entry]:
            return [one for one in entries if str(one["column"]).lower() not in gone]

        for entry, finding in compare_waivers(still_there(old["waivers"]) if old else [], model["waivers"], today):
            self._add(finding, entry["place"], [name], code(name))
        if old:
            self._tests(self.former[name], name, still_there(old["tests"]), model["tests"], today)
        self._config(name, old, model)
        if name not in self.new:
            return
        if old and _measures(old):
            for own, former in columns.items():
                if old["columns"][former]["sensitive"] and _is_only_quasi(model["columns"][own]):
                    said = (
                        f"{code(f'{name}.{own}')} is no longer `sensitive`, so its spread in each group is not tested"
                    )
                    self._add((Verdict.WEAKER, said), model["columns"][own]["place"], [name])
        if old and name not in self.kept and any(map(is_personal, model["columns"].values())):
            self._add((Verdict.WEAKER, f"{code(name)} is now published"), self.places.setting(name, "publish"), [name])

    def _rows(self) -> None:
        """An edit is told at the first published table that it reaches."""
        told: dict[str, list[str]] = {}
        for name in (name for name in self.kept if any(map(is_personal, self.new[name]["columns"].values()))):
            old, new = conditions_behind(self.before, self.former[name]), conditions_behind(self.after, name)
            if finding := compare_rows(old, new):
                above = told.setdefault(repr([finding, sorted(old - new), sorted(new - old)]), [])
                if name not in self._reached(above):
                    above.append(name)
                    self._add((finding[0], f"{code(name)} {finding[1]}"), self.new[name]["path"], [name])

    def _config(self, name: str, old: Entry | None, model: Entry) -> None:
        """A new model, or one that was not published before, is held to what the project asks of any."""
        is_known = name in self.kept if name in self.new else bool(old)
        was = old["config"] if old and is_known else self.before["settings"]["defaults"]
        searched = any(column["searched"] for column in model["columns"].values())
        # A private model's settings count only where they shape the values that published tables take from it.
        shapes = name in self.new or was["aggregate"] or model["config"]["aggregate"] or searched
        for setting, finding in compare_settings(settings.MODEL, was, model["config"]) if self._reached([name]) else ():
            applies = {"standard": True, "coarsening": searched}.get(setting, shapes)
            if applies and (is_known or finding[0].fails):
                self._add(finding, self.places.setting(name, setting), [name])

    def _with_guards(self, tests: list[Entry], owner: str, names: Mapping[str, str]) -> list[Entry]:
        """Sets each test's `guards` to the published tables that it holds back, under today's names."""
        guards = ([owner] if test["guards"] is None else test["guards"] for test in tests)
        reached = (self._reached(names.get(one.lower(), one) for one in own) for own in guards)
        return [test | {"guards": tables} for test, tables in zip(tests, reached, strict=True)]

    def _tests(self, was: str, name: str, old: list[Entry], new: list[Entry], columns: Mapping[str, str]) -> None:
        """Those of the YAML of a model or a source."""
        before = self._with_guards(named_tests(old, columns, self.renamed), was, self.renamed)
        for test, finding in compare_tests(before, self._with_guards(named_tests(new, {}, {}), name, {})):
            self._add(finding, test["place"], [name] if name in self.after["models"] else test["guards"], code(name))

    def _other_tests(self) -> None:
        """The files of tests/, and the tests that went with a source or model whose readers are still there."""

        def tests(manifest: Entry, names: Mapping[str, str]) -> list[Entry]:
            found = [
                test | {"called": code(name), "reads": [names.get(one.lower(), one) for one in test["reads"]]}
                for name, test in manifest["sql_tests"].items()
            ]
            return self._with_guards(found, "", names)

        there = {*self.after["models"], *self.after["sources"]}
        before = [one for one in tests(self.before, self.renamed) if there & set(one["reads"])]
        for test, finding in compare_tests(before, tests(self.after, {})):
            self._add(finding, test["path"], [name for name in test["reads"] if name in self.after["models"]])
        for name, owner in (self.before["sources"] | self.before["models"]).items():
            if name not in self.after["sources"] and name not in self.former.values():
                readers = [
                    one for one, model in self.before["models"].items() if name in model["refs"] + model["sources"]
                ]
                if tables := self._reached(self.renamed[one.lower()] for one in readers if one.lower() in self.renamed):
                    for test, finding in compare_tests(named_tests(owner["tests"], {}, {}), []):
                        self._add(finding, test["place"], tables, code(name))

    def _new_pseudonyms(self) -> Iterator[str]:
        old, new = self.before["settings"], self.after["settings"]
        for name, columns in self.kept.items():
            for own, column in self.new[name]["columns"].items():
                if own in columns:
                    was = codes_of(self.old[self.former[name]]["columns"][columns[own]], old["text"]["phone_region"])
                    rekeyed = column["keyed"] and old["key"] != new["key"]
                    if was and (rekeyed or was != codes_of(column, new["text"]["phone_region"])):
                        yield f"{name}.{own}"

    def _rebuilds(self) -> Iterator[str]:
        """The increments that a run would refuse to continue. An upgrade of deidsql alone is no reason."""
        rekeyed = self.before["settings"]["key"] != self.after["settings"]["key"]
        for name, model in self.after["models"].items():
            if (old := self.before["models"].get(name)) and old["written"] and model["written"]:
                merges = [(one["feed"], *map(one["config"].get, _MERGED_BY)) for one in (old, model)]
                reprotected = old["rules"] != model["rules"] or _promises(old) != _promises(model)
                edited = reprotected and old["written"] != model["written"]
                if merges[0] != merges[1] or edited or (rekeyed and _uses(model, "keyed")):
                    yield name


def _counts_days(old: Entry, new: Entry) -> bool:
    """Whether another `as_of` may be why its SQL differs."""
    dates = (form for form in _forms([new]) if form["class"] in ("birth_date", "date"))
    return old["rules"] != new["rules"] and any(form["steps"] for form in dates)


def _measures(model: Entry) -> bool:
    return bool(model["config"]["l_diversity"] or model["config"]["t_closeness"])


def _is_only_quasi(column: Entry) -> bool:
    return bool(column["quasi_identifier"] and not column["sensitive"])


def _promises(model: Entry) -> list[object]:
    """What an increment's old rows were tested against."""
    counted = any(column["quasi_identifier"] for column in model["columns"].values())
    settings = [model["config"][name] for name in ("k_anonymity", "l_diversity", "standard") if counted]
    return [settings, [(one["column"], one["test"], one["values"]) for one in model["waivers"] if "test" in one]]


def _forms(models: Iterable[Entry]) -> list[Entry]:
    return [form for model in models for column in model["columns"].values() for form in column["forms"]]


def _uses(model: Entry, quality: str) -> bool:
    return any(step[quality] for form in _forms([model]) for step in form["steps"])


def _source_columns(manifest: Entry) -> dict[str, Entry]:
    tables = manifest["sources"].items()
    return {f"{name}.{own}": column for name, table in tables for own, column in table["columns"].items()}


def _entities(columns: Mapping[str, Entry]) -> dict[str, str]:
    ids = {label: column["entity"] for label, column in columns.items() if column["class"] == "id"}
    return {label: "" if entity in (None, "default") else entity for label, entity in ids.items()}
