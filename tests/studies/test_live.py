"""The live studies' code against scripted servers. Nothing here is recorded."""

import re
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from hashedcontext.hashrope import Rope
from hashedcontext.lab.plans import guards, planfile
from hashedcontext.lab.plans.cells import flatten
from hashedcontext.lab.plans.scales import plan_at
from hashedcontext.lab.running import trial
from studies import live_accuracy, live_serving
from studies.shared.live import client, forecast
from studies.shared.live.client import Client, Reply, Unusable
from studies.shared.simulator.cache import Cache
from tests.projects import REPOSITORY
from tests.studies.scripted_engine import Script, serving


@pytest.fixture
def study(paths, tmp_path, monkeypatch):
    """A study's replicate on its `server` testbed, in this process, with the CPU's sizes."""
    monkeypatch.setenv("PREREG_SCRATCH", str(tmp_path))
    monkeypatch.delenv(client.KEY, raising=False)

    @contextmanager
    def replicate(module, script, config=(), testbed="", **levels):
        name = module.__name__.removeprefix("studies.")
        plan = plan_at(planfile.load_study(REPOSITORY, name).written, "standard", testbed=testbed)
        cell = plan.cells[0] | {"engine": {"name": "server"}} | levels
        order = {"seed": 1000, "invocation": 1, "corpora": paths, "cells": [cell]}
        with serving(script) as url:
            facts = {}
            scope = trial.Replicate(order | {"config": {"server": url, **dict(config)}}, facts)
            shared = trial.plain(next(steps := module.setup(scope)))

            def run(arm, fault=None, **more):
                given = dict(order, arm=arm, factors=cell | more, fault=fault, shared=shared)
                rows = trial.function_of(module, given)(trial.Trial(given))
                return [rows] if isinstance(rows, dict) else list(rows)

            def tripped(arm, rows):
                return {
                    name
                    for name, guard in plan.guards.items()
                    for row in rows
                    if guard.covers(arm)
                    and not guards.parse(guard.holds).holds(flatten(cell) | row)
                }

            yield SimpleNamespace(run=run, tripped=tripped, plan=plan, facts=facts)
            steps.close()

    return replicate


def check_guards_and_controls(live):
    rows = {arm: live.run(arm) for arm in live.plan.arms}
    assert {arm: live.tripped(arm, rows[arm]) for arm in rows} == {arm: set() for arm in rows}
    for control in live.plan.controls.values():
        if 0 in live.plan.cells_of(control.arm, control.where):
            assert control.trips in live.tripped(control.arm, live.run(control.arm, control.fault))
    return rows


@pytest.mark.network
@pytest.mark.slow
def test_serving_passes_its_guards_and_every_control_trips(study):
    script = Script()
    with study(live_serving, script) as live:
        rows = {arm: row for arm, (row,) in check_guards_and_controls(live).items()}
        assert script.resets == 1 + len(live.plan.arms) + len(live.plan.controls)
    assert 0 < rows["b"]["computed"] < rows["append_only"]["computed"] < rows["a"]["computed"] * 2
    assert rows["b"].keys() >= live.plan.metrics.keys()
    assert any("[HASH_STUB]" in str(body) for body in script.asked)


@pytest.mark.network
@pytest.mark.slow
def test_a_crowded_cache_evicts_append_only_and_a_roomy_one_trips_the_guard(study):
    with study(live_serving, Script(blocks=96), testbed="crowded") as live:
        (crowded,) = live.run("append_only")
        assert not live.tripped("append_only", [crowded])
        assert 0 < crowded["evicted"] == crowded["reusable"] - crowded["engine_hits"]
        assert crowded["simulated_evicted"] == pytest.approx(crowded["evicted"], abs=4 * 16)
        alone = live.run("append_only", "alone")
        assert live.tripped("append_only", alone) == {"pressure_is_real"}
        shared = live.run("append_only", "shared_salt")
        assert live.tripped("append_only", shared) == {"rope_predicts_the_cache"}


@pytest.mark.network
@pytest.mark.slow
def test_sglang_under_several_agents_with_the_cache_on_and_off(study):
    with study(live_serving, Script("sglang"), load={"agents": 3, "may_evict": False}) as live:
        (warm,), (cold,) = live.run("append_only"), live.run("append_only", cache=False)
    assert not live.tripped("append_only", [warm, cold])
    assert warm["prompt"] == cold["prompt"] > warm["cached"] > cold["cached"] == 0
    assert (live.facts["engine"], live.facts["kv_tokens"]) == ("sglang", "65536")
    assert "its-secret" not in str(live.facts)


@pytest.mark.network
@pytest.mark.slow
def test_serving_is_not_run_on_a_hosted_api(study):
    with (
        pytest.raises(trial.Skipped, match="counters of vLLM or SGLang"),
        study(live_serving, Script("api"), {"tokens": 10**9}),
    ):
        pass


@pytest.mark.network
@pytest.mark.slow
@pytest.mark.parametrize("asking", ["begun", "words"])
def test_the_short_quiz_is_scored_and_every_control_trips(study, asking):
    script = Script()
    with study(live_accuracy, script, cases=2, asking=asking) as live:
        if asking == "begun":
            rows = check_guards_and_controls(live)
        else:
            rows = {arm: live.run(arm) for arm in live.plan.arms}
    assert [row["cluster"] for row in rows["fold"]] == ["short-1000-0"] * 2 + ["short-1000-1"] * 2
    assert len(script.asked) == 4 * (4 + 4 + 1 + 4)

    def right(arm, kind):
        return sum(row[kind] for row in rows[arm])

    arms = ("append_only", "fold", "blind")
    assert right("append_only", "reread") == 4
    # The script cannot count lines, but it can copy them.
    assert [right(arm, "number") for arm in arms] == [4, 0, 0]
    assert [right(arm, "line") for arm in arms] == [4, 0, 0]
    assert [right(arm, "edit") for arm in arms] == [4, 4, 0]


@pytest.mark.network
@pytest.mark.slow
def test_the_tags_quiz_passes_its_guards_and_every_control_trips(study):
    with study(live_accuracy, Script(), testbed="tiny", cases=3) as live:
        rows = check_guards_and_controls(live)
    assert [row["lookups"] for row in rows["archive"]] == [1, 1, 1]
    # The script chooses the option that it saw last, which a look-up makes the right one.
    assert all(row["reference"] for row in rows["archive"])
    not_here = {"wall_seconds", "near", *live_accuracy.SHORT_KINDS["blind"]}
    assert rows["blind"][0].keys() == {"item", *live.plan.metrics} - not_here


@pytest.mark.network
@pytest.mark.slow
def test_a_paid_run_states_its_tokens_first_and_then_looks_things_up(study, monkeypatch):
    script, levels = Script("api", key="dummy"), {"testbed": "tiny", "cases": 2, "asking": "words"}
    monkeypatch.setenv(client.KEY, "dummy")
    with (
        pytest.raises(trial.Skipped) as said,
        study(live_accuracy, script, {"tokens": 9}, **levels),
    ):
        pass
    assert not script.asked
    budget = {"tokens": int(re.search(r"tokens=(\d+)", str(said.value))[1])}
    monkeypatch.setattr(client, "BACK_OFF_SECONDS", (0.01, 0.01))
    script.refusals = 2
    with study(live_accuracy, script, budget, **levels) as live:
        rows = live.run("archive")
    assert [(row["lookups"], row["reference"]) for row in rows] == [(1, True)] * 2
    assert len(script.asked) == 2 * 4
    assert "dummy" not in str(live.facts)


def test_a_wrong_key_or_address_is_explained_and_never_repeated(monkeypatch):
    monkeypatch.setenv(client.KEY, "mistyped")
    with serving(Script("api", key="dummy")) as url:
        for address, model, said in [
            (url, None, "answered 401"),
            (f"{url}/v1?key=mistyped", None, "A key goes in"),
            (url.removeprefix("http://"), None, "http or https URL"),
        ]:
            with pytest.raises(Unusable, match=said) as refusal:
                Client.connect(address, model)
            assert "mistyped" not in str(refusal.value)
        monkeypatch.setenv(client.KEY, "mis\ntyped")
        with pytest.raises(Unusable, match=r"^\$LIVE_API_KEY has a character"):
            Client.connect(url)
        monkeypatch.setenv(client.KEY, "dummy\r\n")
        assert Client.connect(f"{url}/v1/").endpoint.model == "scripted"
        with pytest.raises(Unusable, match=r"models \(scripted\)"):
            Client.connect(url, "other")
    with pytest.raises(Unusable, match="did not list its models"):
        Client.connect(url)


def test_the_cache_is_foreseen_in_whole_blocks_from_any_earlier_prompt():
    first, other = Rope(list(range(48))), Rope([7] * 40)
    prompts = [first, other, first[:40] + other, first]
    assert live_serving.foreseen(prompts, 16) == [0, 0, 32, 32]


def test_a_fit_to_the_simulators_own_times_predicts_another_load():
    true, reply = forecast.Fit(0.01, 0.05, 2e-3, 1e-6, 1e-5), Rope([0]) * 4

    def seconds(fit, lengths, said=reply, agents=1):
        prompts = [Rope(list(range(n))) for n in lengths]
        return forecast.play(fit, Cache(1000, 16), [prompts] * agents, said, reuse=True).seconds

    replies = []
    for cached, prompt in [(0, 500), (480, 900), (1024, 1100), (0, 3000), (2048, 4500), (16, 64)]:
        before = [cached] * bool(cached)
        first, whole = (
            seconds(true, [*before, prompt], said) - seconds(true, before, said)
            for said in (reply[:1], reply)
        )
        replies.append(Reply(first, whole, prompt, cached, len(reply)))
    load = {"lengths": [700, 1500, 2600], "agents": 3}
    assert seconds(forecast.Fit.from_replies(replies), **load) == pytest.approx(
        seconds(true, **load), rel=0.01
    )
