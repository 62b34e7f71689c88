from pathlib import Path

import adescope
from adescope.annotations import FORMAT
from adescope.cli import make_app, run
from adescope.loading import concept_linker
from adescope.training.concept_classifier import ENCODER, ClassifierTrainer

app = make_app()


@app.command()
def main(model: str, vocabulary: Path, output: Path, encoder: str = ENCODER) -> None:
    """Save an exported pipeline that has learnt to code events as VOCABULARY's synonyms are."""
    nlp = adescope.load(model, vocabulary=vocabulary)
    output.parent.mkdir(parents=True, exist_ok=True)
    ClassifierTrainer(concept_linker(nlp), encoder).train()
    nlp.meta["adescope_format"] = FORMAT  # an older adescope would pass over the classifier
    nlp.to_disk(output)
    print(f"Wrote {output}")


if __name__ == "__main__":
    run(app)
