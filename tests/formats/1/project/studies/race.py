import os


def arm(trial):
    size, gear = trial.factors["size"], int(os.environ.get("GEAR", 1))
    for word in trial.corpus("words").read_text().split():
        yield {"item": f"{word}-{trial.seed}", "finished": word != "two" or trial.seed != 42}
    yield {
        "cost": size * gear + trial.invocation / 8 + int(os.environ.get("SLOPE", 0)),
        "calls": size * (3 if trial.fault else gear),
        "winner": "fast",
        "laps": [1, 2 * gear],
    }
