"""Made-up families, and a way to run the commands."""

import random
from pathlib import Path

from click.testing import CliRunner

import foldminer
from foldminer.cli.main import main
from foldminer.lattice.energy import AMINO_ACIDS

KNOWN_FASTA = Path(__file__).parents[2] / "sequences" / "known_proteins.fasta"
KNOWN = {record.id: record.sequence for record in foldminer.read_fasta(KNOWN_FASTA)}
MYOGLOBIN, LYSOZYME, RAS = KNOWN["P02185"], KNOWN["P00720"], KNOWN["P01112"]


def protein(length, seed):
    return "".join(random.Random(seed).choices(AMINO_ACIDS, k=length))


def shuffled(sequence, seed):
    return "".join(random.Random(seed).sample(sequence, len(sequence)))


def relatives(ancestor, count, seed, changed=0.35, lost=0.03):
    """Rows of an alignment: copies of `ancestor` with substitutions and deletions."""
    rng = random.Random(seed)

    def descend(letter):
        luck = rng.random()
        return "-" if luck < lost else rng.choice(AMINO_ACIDS) if luck < changed else letter

    return ["".join(map(descend, ancestor)) for _ in range(count)]


def ungapped(rows):
    return [row.replace("-", "") for row in rows]


def fasta(rows):
    return "".join(f">m{number}\n{row}\n" for number, row in enumerate(rows))


def run(*arguments, input=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)


def table(result):
    assert result.exit_code == 0, result.output
    header, *rows = (line.split("\t") for line in result.stdout.splitlines())
    return [dict(zip(header, row, strict=True)) for row in rows]
