"""Does a real model answer as well from a mode's prompt as from the whole history?"""

from __future__ import annotations

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

from corpora.workloads import excerpts, quizzes, repositories, short_quizzes
from corpora.workloads.prompts import Message, Tokens, render
from corpora.workloads.quizzes import Question, Quiz
from corpora.workloads.short_quizzes import ShortQuestion
from hashedcontext import Context, Prices, Vault
from hashedcontext.modes.folds import numbers
from hashedcontext.rewrite import markers
from studies.shared.live import engine
from studies.shared.live.client import Answer, Client, Endpoint

if TYPE_CHECKING:
    from hashedcontext.lab import Replicate, Trial

MODES = {
    "a": ("a", 10),
    "b5": ("b", 5),
    "b10": ("b", 10),
    "dedup": ("dedup", 10),
    "fold": ("fold", 10),
    "archive": ("archive", 10),
}
ARMS = ("append_only", "blind", *MODES)
# The short questions that each arm is asked. `dedup` does not change a file's first read, so its
# other prompts are append-only's, and the plan makes no claim about them.
SHORT_KINDS = {
    "append_only": ("reread", "number", "line", "edit"),
    "blind": ("reread", "number", "line", "edit"),
    "dedup": ("reread",),
    "fold": ("reread", "number", "line", "edit"),
}
# A small model may not end its copy of a file with one of these before the line that is scored.
ENDINGS = ("```", "<|im_end|>", "\n\n")
# A whole line may be copied with its padding and number.
LINE_NUMBER_TOKENS = 4
SEEDS, SAMPLE = 3, 5
MAX_LOOKUPS, MAX_REPLY = 3, 2048
# With no discount for a cache, `archive` hides all that it may, which is its hardest case.
PRICES = Prices(1, 1)

Row = dict[str, Any]
Cost = Counter[str]
ShortCase = dict[str, list[ShortQuestion]]


def setup(replicate: Replicate) -> Iterator[Endpoint]:
    """Reach the engine, and check that the longest prompt will fit its context."""
    tokens = Tokens(replicate.corpus("tokenizer"))

    def sizes(cell: dict[str, Any], arm: str) -> list[int]:
        prompts = _sample_prompts(replicate, cell, arm)
        return [tokens.count("".join(map(render, prompt))) for prompt in prompts]

    def total() -> int:
        sampled = sum(sum(sizes(cell, arm)) for cell in replicate.cells for arm in ARMS)
        a_case = sampled / SAMPLE
        return math.ceil(a_case * int(replicate.cells[0]["cases"]) * SEEDS / 10_000) * 10_000

    with engine.connect(replicate, total) as client:
        for cell in replicate.cells:
            reply = MAX_REPLY if cell["asking"] == "words" else 1
            longest = max(sizes(cell, "append_only"))
            engine.require_room(replicate, client, round(1.2 * longest) + reply)
        yield client.endpoint


def _sample_prompts(replicate: Replicate, cell: dict[str, Any], arm: str) -> list[list[Message]]:
    """The same sample under every seed, so that every replicate states one figure."""
    layout, cell = Layout(replicate.scratch, arm), cell | {"cases": SAMPLE}
    if cell["quiz"]["name"] == "tags":
        sample = _quizzes(replicate, cell, "sample").values()
        return [layout.prompt(quiz, q) for quiz in sample for q in quiz.questions.values()]
    cases, kinds = _short_cases(replicate, cell, "sample").values(), SHORT_KINDS.get(arm, ())
    return [layout.short_prompt(q) for case in cases for kind in kinds for q in case[kind]]


class Layout:
    """What an arm sends."""

    def __init__(self, scratch: Path, arm: str, fault: str | None = None) -> None:
        self._blind = arm == "blind"
        if fault == "swap_answers":
            self._blind = not self._blind
        self._context = None
        if arm in MODES and fault != "bypass":
            (mode, diffs), vault = MODES[arm], Vault(scratch / "vault.db")
            self._context = Context(mode, vault, max_diffs_before_rebase=diffs, prices=PRICES)

    def prompt(
        self, quiz: Quiz, question: Question, digests: tuple[str, ...] = ()
    ) -> list[Message]:
        """With a look-up of each of these digests after the question."""
        history = (quiz.without_answers() if self._blind else quiz).history
        history = [*history, {"role": "user", "content": f"{question.text}\nGive that line alone."}]
        if not self._context:
            return history
        for digest in digests:
            arguments = {"digest": digest}
            quizzes.add_calls(
                history, markers.LOOKUP_TOOL, [(arguments, self._context.lookup(arguments))]
            )
        return self._compressed(history)

    def short_prompt(self, question: ShortQuestion) -> list[Message]:
        """The question's history, and then the question."""
        history = short_quizzes.without_files(question.history) if self._blind else question.history
        return self._compressed([*history, {"role": "user", "content": question.text}])

    def _compressed(self, history: list[Message]) -> list[Message]:
        if not self._context:
            return history
        # The tool decides the stubs' wording. It is called in words, as not every server parses calls.
        request = {"messages": history, "tools": [Context.lookup_tool()]}
        return list(self._context.compress(request)["messages"])


def _quizzes(scope: Replicate | Trial, cell: dict[str, Any], seed: object) -> dict[str, Quiz]:
    files = repositories.texts("flask", scope.corpus("flask"))
    count = Tokens(scope.corpus("tokenizer")).count
    large, small = (
        list(excerpts.cut(files, count, size).values())
        for size in (cell["tokens"], cell["tokens"] // 2)
    )
    names = (f"{seed}-{number}" for number in range(cell["cases"]))
    return {name: quizzes.quiz(large, small, Random(name)) for name in names}


def _short_cases(
    scope: Replicate | Trial, cell: dict[str, Any], seed: object, *, exposed: bool = False
) -> dict[str, ShortCase]:
    files = repositories.texts("flask", scope.corpus("flask"))
    count, each = Tokens(scope.corpus("tokenizer")).count, cell["quiz"]["each"]
    found = excerpts.cut(files, count, cell["tokens"]).values()
    suitable = [code for code in found if short_quizzes.is_suitable(code, each)]
    cases = {}
    for number in range(cell["cases"]):
        rng = Random(name := f"short-{seed}-{number}")
        cases[name] = short_quizzes.case(rng.choice(suitable), each, rng, exposed=exposed)
    return cases


def arm(trial: Trial) -> Iterator[Row]:
    """Which questions of the cell's quiz the model got right, and what they cost."""
    client, layout = Client(Endpoint(*trial.shared)), Layout(trial.scratch, trial.arm, trial.fault)
    if trial.factors["quiz"]["name"] == "tags":
        return tag_rows(trial, client, layout)
    return short_rows(trial, client, layout)


def short_rows(trial: Trial, client: Client, layout: Layout) -> Iterator[Row]:
    """A row has one question of each kind. The rows of a case share histories, and are a cluster."""
    cases = _short_cases(trial, trial.factors, trial.seed, exposed=trial.fault == "expose_answers")
    # The guards read the prompts, so a control need not trouble the model.
    kinds = () if trial.fault else SHORT_KINDS[trial.arm]
    ask = ask_in_words if trial.factors["asking"] == "words" else ask_with_opening
    with ThreadPoolExecutor(trial.factors["at_once"]) as pool:
        # Questions on one history go out together, while the engine still has it in its cache.
        replies = {
            (name, kind, index): pool.submit(ask, client, layout.short_prompt(question), question)
            for name, case in cases.items()
            for kind in kinds
            for index, question in enumerate(case[kind])
        }
        for name, case in cases.items():
            for index in range(trial.factors["quiz"]["each"]):
                questions = {kind: case[kind][index] for kind in case}
                row: Row = {"item": f"{name}-{index}", "cluster": name}
                row |= inspect_short(layout, questions)
                costs = Counter(prompt=0, lookups=0, truncated=0)
                for kind in kinds:
                    reply = replies[name, kind, index].result()
                    row |= scores(answer_in(reply.text, kind), questions[kind].answer, kind)
                    costs.update(prompt=reply.prompt, truncated=reply.truncated)
                yield row | costs


def scores(given: str, right: str, kind: str) -> Row:
    """Whether the answer is right. A line's number is also scored for being `near`: off by one at most."""
    if kind == "line":
        return {"line": given.strip("`") == right.strip("`")}
    if kind != "number":
        return {kind: given == right}
    near = {str(int(right) + error) for error in (-1, 0, 1)}
    return {"number": given == right, "near": given in near}


def inspect_short(layout: Layout, questions: dict[str, ShortQuestion]) -> Row:
    """For the guards: whether each notation is in the prompt, and the answer is behind it."""
    # "line" has the same history and the same line as "number".
    questions = {kind: question for kind, question in questions.items() if kind != "line"}
    sent = {kind: _results(layout.short_prompt(q)) for kind, q in questions.items()}
    whole = {kind: _results(q.history) for kind, q in questions.items()}
    shown = sum(
        any(all(line in result for line in question.lines.values()) for result in sent[kind])
        for kind, question in questions.items()
    )
    copy, listing = sent["reread"][-1], sent["number"][-1]
    *_, wanted = questions["reread"].lines.values()
    asked = (min(questions[kind].lines) for kind in ("number", "edit"))
    return {
        "shown": shown,
        "shortened": sum(len(sent[k][-1]) < len(whole[k][-1]) for k in ("reread", "number")),
        "in_the_copy": int(wanted in copy),
        "references_missing": int(not any(map(markers.parse_same, copy.split("\n")))),
        "legends_missing": int(not listing.startswith(numbers.WORDING)),
        "numbers_left": sum(f"{number:6}\t" in listing for number in asked),
    }


def _results(prompt: list[Message]) -> list[str]:
    return [message["content"] for message in prompt if message["role"] == "tool"]


def ask_with_opening(client: Client, prompt: list[Message], question: ShortQuestion) -> Answer:
    """Begin the answer for the model, and let it write the rest."""
    # Enough for the right answer, and to see that it ends there.
    last_line = question.answer.split("\n")[-1]
    limit = len(client.tokens(prompt=last_line)) + 3
    begun = question.opening.split("\n")[-1]
    if not begun:
        # Without its opening fence, the block's closing fence would pass for one.
        begun = question.opening
        limit += LINE_NUMBER_TOKENS
    options: dict[str, Any] = {"max_tokens": limit}
    if question.text_if_begun:
        prompt = [*prompt[:-1], {"role": "user", "content": question.text_if_begun}]
        endings = (token for text in ENDINGS for token in client.tokens(prompt=text)[:1])
        options["logit_bias"] = dict.fromkeys(map(str, endings), -100)
    reply = client.ask(_continuing(prompt, question.opening) | options)
    return Answer(begun + reply.text, reply.prompt, truncated=False)


def ask_in_words(client: Client, prompt: list[Message], question: ShortQuestion) -> Answer:
    """Let the model write its whole reply."""
    *history, asked = prompt
    asked = asked | {"content": f"{question.text}\n\nGive the answer alone."}
    return _reply(client, [*history, asked])


def answer_in(reply: str, kind: str) -> str:
    """The reply's first number, or the first line or two of its code block."""
    if kind == "number":
        return found[0] if (found := re.search(r"\d+", reply)) else ""
    block = re.split(r"```\w*\n", reply, maxsplit=1)[-1]
    if kind == "line":
        # Only the whole history has a number to copy, so copying it must not count as an error.
        first_line = block.strip().split("\n")[0]
        return re.sub(r"^\d+\s+", "", first_line.strip("` "))
    return "\n".join(block.split("\n")[:2]).removesuffix("```")


def tag_rows(trial: Trial, client: Client, layout: Layout) -> Iterator[Row]:
    """A row a quiz, with its three questions."""
    ask = converse if trial.factors["asking"] == "words" else choose

    def case(name: str, quiz: Quiz) -> Row:
        row = {"item": name, **inspect(layout, quiz)}
        costs = Counter(prompt=0, lookups=0, truncated=0)
        # The guards read the prompts, so a control need not trouble the model.
        if trial.fault:
            return row | costs
        for kind, question in quiz.questions.items():
            word, cost = ask(client, layout, quiz, question)
            row[kind] = word == question.options[0]
            costs.update(cost)
        return row | costs

    cases = _quizzes(trial, trial.factors, trial.seed)
    with ThreadPoolExecutor(trial.factors["at_once"]) as pool:
        yield from pool.map(case, cases, cases.values())


def inspect(layout: Layout, quiz: Quiz) -> Row:
    """For the guards: what the prompts hold, whatever the model makes of them."""
    shown = 0
    for question in quiz.questions.values():
        prompt = layout.prompt(quiz, question, _stubs(layout.prompt(quiz, question), question))
        if f"{quizzes.TAG} {question.options[0]}" in json.dumps(prompt):
            shown += 1
    results = zip(quiz.history, layout.prompt(quiz, question), strict=False)
    pairs = [(was["content"], now["content"]) for was, now in results if was["role"] == "tool"]
    return {
        "shown": shown,
        "shortened": sum(len(now) < len(was) for was, now in pairs),
        "in_the_copy": int(quizzes.TAG in pairs[len(quizzes.VARIANTS)][1]),
        # These count faults in the short questions, and this quiz has none of those.
        **dict.fromkeys(("references_missing", "legends_missing", "numbers_left"), 0),
    }


def choose(client: Client, layout: Layout, quiz: Quiz, question: Question) -> tuple[str, Cost]:
    """The likeliest option. Such a model can call no tool, so the file's look-ups are made for it."""
    digests = _stubs(layout.prompt(quiz, question), question)
    prompt = layout.prompt(quiz, question, digests)
    reply = _likeliest(client, prompt, question.opening, question.options)
    return reply.text, Counter(prompt=reply.prompt, lookups=len(digests))


def _likeliest(client: Client, prompt: list[Message], opening: str, options: list[str]) -> Answer:
    ids = {client.tokens(prompt=f" {word}")[0]: word for word in options}
    if len(ids) < len(options):
        raise ValueError(f"Some of {options} begin with one token. Ask in words instead.")
    # An equal bias keeps their order, and unlike `prompt_logprobs` it leaves the cache in use.
    bias = {"logit_bias": dict.fromkeys(map(str, ids), 100), "max_tokens": 1}
    said, tokens, _ = client.ask(_continuing(prompt, opening) | bias)
    chosen = [word for word in options if said.strip() and word.startswith(said.strip())]
    if not chosen:
        raise ValueError(f"The engine said {said!r}, which is none of {options}.")
    return Answer(min(chosen, key=len), tokens, truncated=False)


def _continuing(prompt: list[Message], opening: str) -> dict[str, Any]:
    return {
        "messages": [*prompt, {"role": "assistant", "content": opening}],
        "continue_final_message": True,
        "add_generation_prompt": False,
        "temperature": 0,
    }


def converse(client: Client, layout: Layout, quiz: Quiz, question: Question) -> tuple[str, Cost]:
    """The last tag word of its reply, after the look-ups that it asks for."""
    digests: tuple[str, ...] = ()
    cost: Cost = Counter()
    while True:
        prompt = layout.prompt(quiz, question, digests)
        answer = _reply(client, prompt)
        cost += Counter(prompt=answer.prompt, truncated=answer.truncated)
        offered = (markers.parse_archived(message["content"]) for message in prompt)
        wanted = next((d for d in offered if d and d in answer.text and d not in digests), None)
        if not wanted or len(digests) == MAX_LOOKUPS:
            return _last_word(answer.text), cost + Counter(lookups=len(digests))
        digests += (wanted,)


def _reply(client: Client, prompt: list[Message]) -> Answer:
    # Hosted reasoning models refuse any temperature but their own.
    options = {} if client.endpoint.kind == "api" else {"temperature": 0}
    return client.ask({"messages": prompt, "max_completion_tokens": MAX_REPLY, **options})


def _last_word(reply: str) -> str:
    words = re.findall(rf"\b(?:{'|'.join(quizzes.WORDS)})\b", reply.lower())
    return words[-1] if words else ""


def _stubs(prompt: list[Message], question: Question) -> tuple[str, ...]:
    """The digest of the file's last read, if that is archived."""
    calls = (call for message in prompt for call in message.get("tool_calls", ()))
    *_, last = (call["id"] for call in calls if question.path in call["function"]["arguments"])
    (result,) = (message for message in prompt if message.get("tool_call_id") == last)
    return (digest,) if (digest := markers.parse_archived(result["content"])) else ()
