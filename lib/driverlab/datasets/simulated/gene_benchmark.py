"""The planted drivers as the truth, invented peers, and calls that carry their context."""

import pandas as pd
from Bio.Seq import reverse_complement

from driverlab.datasets import gene_benchmark as real
from driverlab.datasets.cache import stands_in_for
from driverlab.datasets.simulated import world
from driverlab.datasets.simulated.genes import dietlein


@stands_in_for(real.consensus_drivers)
def consensus_drivers(study: str) -> pd.DataFrame:
    return dietlein()


@stands_in_for(real.peer_scores)
def peer_scores(study: str) -> pd.DataFrame:
    recall, precision = world.generator(f"peers {study}").uniform(0.3, 0.9, (2, 8))
    methods = ["MutSig2CV", *(f"tool {number}" for number in range(2, 9))]
    return pd.DataFrame({"method": methods, "recall": recall, "precision": precision})


@stands_in_for(real.calls_with_context)
def calls_with_context(study: str) -> pd.DataFrame:
    calls = world.calls(f"context {study}", [f"SIM-{study}-{number:04}" for number in range(200)])
    genes = world.genes()
    forward = genes.cds.mask(genes.strand == "-", genes.cds.map(reverse_complement))
    padded = ("N" * 10 + forward + "N" * 10).to_dict()
    offset = calls.pos - 1 - calls.gene.map(genes.start)
    offset -= offset // (calls.gene.map(forward.str.len()) // world.EXONS + world.INTRON) * world.INTRON
    return calls.assign(
        context=[padded[gene][at : at + 21] for gene, at in zip(calls.gene, offset, strict=True)]
    )
