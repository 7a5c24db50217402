"""The lessons' questions and worked solutions agree with the key, and nothing else gives an answer away."""

import re

import numpy as np
import pytest

from cnhmm_nb import InputError
from cnhmm_nb.workflow.exercises import EXERCISES, check
from tests.site.chapters import chapters

LESSONS = "\n\n".join(
    cell.text for chapter in chapters() if chapter.name.startswith("guide/0") for cell in chapter.cells
)
POSED = {
    found["number"]: found
    for found in re.finditer(
        r"\*\*Exercise (?P<number>\d\.\d)\.\*\*(?P<question>.*?)"
        r'^check\("(?P=number)", None\).*?<summary>Solution (?P=number)</summary>(?P<solution>.*?)</details>',
        LESSONS,
        re.DOTALL | re.MULTILINE,
    )
}
each_exercise = pytest.mark.parametrize("number", EXERCISES)


def test_the_lessons_pose_the_keys_exercises_in_order():
    assert list(POSED) == list(EXERCISES)
    assert LESSONS.count("**Exercise") == len(EXERCISES)


@each_exercise
def test_the_question_states_the_precision(number):
    within = EXERCISES[number].within
    assert (f"to within {within:g}." if within else "a whole number") in POSED[number]["question"]


@each_exercise
def test_the_worked_solution_passes(number, capsys):
    [stated] = re.findall(r"\*\*([\d.]+)\*\*", POSED[number]["solution"])
    check(number, float(stated))
    assert capsys.readouterr().out == "Correct.\n"


@each_exercise
def test_each_usual_mistake_gets_its_own_hint_and_no_hint_tells(number):
    exercise = EXERCISES[number]
    assert exercise.mistakes
    for mistake, hint in exercise.mistakes.items():
        assert exercise.reply(mistake) == f"Not quite. {hint}"
    hints = " ".join([exercise.hint, *exercise.mistakes.values()])
    assert not any(exercise.accepts(float(value)) for value in re.findall(r"\d+(?:\.\d+)?", hints))


def test_odd_answers_get_a_reply():
    exercise = EXERCISES["1.1"]
    assert exercise.reply(np.float32(0.625)) == "Correct."
    assert exercise.reply(float("nan")) == f"Not quite. {exercise.hint}"
    assert exercise.reply(np.array([0.375, 0.625])).startswith("Give one number")
    with pytest.raises(InputError, match="in quotes"):
        check(1.1, 0.625)
