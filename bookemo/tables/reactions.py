"""The names of what is scored: the model's 35 reactions and the paper's 35 emotions.

The paper is "Emotion-Based Literature Book Classification Using Online Reviews".
"""

_FEELINGS = {
    "delight": "enjoyed or loved the book",
    "awe": "was struck by its beauty or brilliance",
    "amusement": "was amused",
    "comfort": "was warmed, soothed or cheered",
    "moved": "was touched",
    "sadness": "was saddened",
    "suspense": "was tense to know what comes next",
    "fear": "was frightened or unsettled",
    "surprise": "was surprised",
    "reflection": "was made to think",
    "anger": "was annoyed or enraged",
    "disgust": "was repelled",
    "boredom": "was bored",
    "confusion": "was confused",
    "disappointment": "was let down",
}
_ABSORPTION = {
    "attention": ("was gripped", "could not get into it"),
    "transportation": ("felt inside the story's world", "was kept out of the story's world"),
    "engagement": ("felt for the characters", "did not care about the characters"),
    "imagery": ("could picture it", "could not picture it"),
}
ASPECT_NAMES = ("plot", "characters", "writing", "pacing", "ending", "setting")

#: Each reaction column, with words that complete "The reader ...".
REACTION_MEANINGS: dict[str, str] = {
    **{f"feeling_{name}": meaning for name, meaning in _FEELINGS.items()},
    **{
        f"absorption_{name}{suffix}": meaning
        for name, meanings in _ABSORPTION.items()
        for suffix, meaning in zip(("", "_absent"), meanings, strict=True)
    },
    **{
        f"aspect_{name}_{verdict}": f"{verdict} the {name}"
        for name in ASPECT_NAMES
        for verdict in ("praised", "criticised")
    },
}
REACTIONS = tuple(REACTION_MEANINGS)
FEELINGS = tuple(name for name in REACTIONS if name.startswith("feeling_"))
ABSORPTION_PRESENT = tuple(f"absorption_{name}" for name in _ABSORPTION)
ABSORPTION_ABSENT = tuple(f"{name}_absent" for name in ABSORPTION_PRESENT)
ASPECTS = tuple(name for name in REACTIONS if name.startswith("aspect_"))

#: A reaction's score means yes from here up. The model is calibrated to it.
REACTION_THRESHOLD = 0.5

#: The psychologist Paul Ekman's six basic emotions, each with the feelings that it is derived from.
EKMAN: dict[str, tuple[str, ...]] = {
    "anger": ("feeling_anger",),
    "disgust": ("feeling_disgust",),
    "fear": ("feeling_fear",),
    "joy": ("feeling_delight", "feeling_amusement", "feeling_comfort", "feeling_awe"),
    "sadness": ("feeling_sadness", "feeling_disappointment"),
    "surprise": ("feeling_surprise", "feeling_confusion"),
}

#: The paper's emotions by class. It lists "free" as both positive and neutral; here it is neutral.
EMOTION_CLASSES: dict[str, tuple[str, ...]] = {
    "positive": (
        "adequate", "attached", "attracted", "ecstatic", "entitled", "esteemed", "fearless",
        "focused", "happy", "independent", "loved", "lustful", "safe",
    ),
    "negative": (
        "alone", "angry", "anxious", "apathetic", "belittled", "bored", "burdened", "cheated",
        "codependent", "demoralized", "derailed", "embarrassed", "fearful", "hated", "lost",
        "obsessed", "powerless", "sad", "singled_out", "surprise",
    ),
    "neutral": ("average", "free"),
}  # fmt: skip
EMOTIONS = tuple(sorted(name for names in EMOTION_CLASSES.values() for name in names))
LEXICON_COLUMNS = tuple(f"lexicon_{name}" for name in EMOTIONS)
EKMAN_COLUMNS = tuple(f"ekman_{name}" for name in EKMAN)
CLASSES = tuple(EMOTION_CLASSES)
