"""VCFs in the layouts that VEP and SnpEff document, and bare calls annotated from a genome."""

import numpy as np
import pandas as pd
import pytest
from Bio.Seq import reverse_complement

from driverlab import InputError, read_cohort
from driverlab.datasets import tumours
from driverlab.datasets.fetch import fetch
from driverlab.datasets.simulated import reference, world

VEP = (
    '##INFO=<ID=CSQ,Number=.,Type=String,Description="Consequence annotations from Ensembl VEP. Format: '
    'Allele|Consequence|SYMBOL|Feature_type|BIOTYPE|HGVSp|Protein_position|Amino_acids|CANONICAL|SIFT">'
)
SNPEFF = (
    "##INFO=<ID=ANN,Number=.,Type=String,Description=\"Functional annotations: 'Allele | Annotation | "
    "Annotation_Impact | Gene_Name | Gene_ID | Feature_Type | Feature_ID | Transcript_BioType | Rank | "
    "HGVS.c | HGVS.p | cDNA.pos / cDNA.length | CDS.pos / CDS.length | AA.pos / AA.length | Distance | "
    "ERRORS / WARNINGS / INFO' \">"
)
MISSENSE = "CSQ=T|missense_variant|TP53|Transcript|protein_coding||248|R/Q||"


def vcf(path, meta, samples, *records):
    header = "#CHROM POS ID REF ALT QUAL FILTER INFO" + f" FORMAT {samples}" * bool(samples)
    lines = ["##fileformat=VCFv4.2", meta, *(line.replace(" ", "\t") for line in [header, *records])]
    path.write_text("\n".join(lines) + "\n")
    return path


def described(cohort):
    columns = ["sample", "gene", "pos", "ref", "alt", "consequence", "protein_change"]
    return [" ".join(map(str, row)) for row in cohort.mutations[columns].to_numpy()]


def test_vep(tmp_path):
    transcripts = [
        "T|stop_gained&NMD_transcript_variant|TP53|Transcript|nonsense_mediated_decay|P1:p.Gln9Ter||||",
        "T|missense_variant|TP53|Transcript|protein_coding|P2:p.Arg116Gln||||",
        "T|upstream_gene_variant|RB1|Transcript|protein_coding||||YES|",
        "T|missense_variant|TP53|Transcript|protein_coding|P3:p.Arg248Gln|||YES|deleterious(0.02)",
    ]
    alleles = [
        "-|frameshift_variant|TP53|Transcript|protein_coding|P3:p.Pro9LeufsTer4||||",
        "TAAA|inframe_insertion|TP53|Transcript|protein_coding|P3:p.Lys9dup||||",
    ]
    path = vcf(
        tmp_path / "P1.somatic.snvs.vcf",
        VEP,
        "",
        f"chr17 100 . C T . PASS DP=9;CSQ={','.join(transcripts)};SOMATIC",
        f"chr17 200 . AT A,ATAAA,* . . CSQ={','.join(alleles)}",
        "chr17 300 . G A . PASS CSQ=A|synonymous_variant|TP53|Transcript|protein_coding|P3:p.Leu5%3D||||",
        f"chr17 400 . C T . weak_evidence {MISSENSE}",
    )
    cohort = read_cohort(path)
    assert described(cohort) == [
        "P1 TP53 100 C T missense R248Q",
        "P1 TP53 201 T - frameshift P9Lfs*4",
        "P1 TP53 201 - AAA inframe K9dup",
        "P1 TP53 300 G A silent L5L",
    ]
    assert cohort.mutations.sift[0] == 0.02 and cohort.dropped.row.tolist() == [5, 7]


def test_snpeff_with_several_tumours(tmp_path):
    effects = [
        "T|structural_interaction_variant|HIGH|KRAS|G|interaction|4L:A|protein_coding|2/6|c.35G>A||||||",
        "T|missense_variant|MODERATE|KRAS|G|transcript|T1|protein_coding|2/6|c.35G>A|p.Gly12Asp|||12/189||",
        "CA|frameshift_variant|HIGH|KRAS|G|transcript|T1|protein_coding|2/6|c.35dup|p.Gly12fs|||12/189||",
    ]
    record = f"5 100 . C T,CA . PASS ANN={','.join(effects)} GT:DP 0|1:9 0/2:9 ./. 0/0:9"
    cohort = read_cohort(vcf(tmp_path / "study.vcf", SNPEFF, "NA 007 C D", record))
    assert described(cohort) == ["NA KRAS 100 C T missense G12D", "007 KRAS 100 - A frameshift G12fs"]
    assert cohort.samples == ["NA", "007", "C", "D"]


@pytest.mark.parametrize(
    ("meta", "samples", "genotypes", "tumour"),
    [
        ("", "NORMAL TUMOR", "DP 30 40", "TUMOR"),
        ("\n##normal_sample=b\n##tumor_sample=a", "a b", "GT ./. ./.", "a"),
        ("", "TCGA-97-7938-10A TCGA-97-7938-01A", "DP 30 40", "TCGA-97-7938-01A"),
        ("", "P1_N P1_T", "GT 0/0 0/1", "P1_T"),
        ("", "a b", "GT 0/1 0/0", "a"),
    ],
)
def test_the_normal_is_no_tumour(meta, samples, genotypes, tumour, tmp_path):
    cohort = read_cohort(
        vcf(tmp_path / "x.vcf", VEP + meta, samples, f"17 9 . C T . PASS {MISSENSE} {genotypes}")
    )
    assert cohort.samples == [tumour] and described(cohort) == [f"{tumour} TP53 9 C T missense R248Q"]


def test_germline_and_uncarried_alleles_are_dropped(tmp_path):
    genotypes = {10: "0/0 0/1", 20: "0/1 0/1", 30: "0/0 0/0"}
    records = [f"17 {pos} . C T . PASS {MISSENSE} GT {pair}" for pos, pair in genotypes.items()]
    vcf(tmp_path / "P1.vcf", VEP, "NORMAL TUMOR", *records)
    vcf(tmp_path / "P2.vcf", VEP, "NORMAL TUMOR")
    cohort = read_cohort(tmp_path)
    assert (cohort.samples, cohort.mutations.pos.tolist()) == (["P1", "P2"], [10])
    assert cohort.dropped.reason.str.startswith("not somatic").tolist() == [True, True]


@pytest.fixture(scope="module")
def genomes(tmp_path_factory):
    """Chromosomes 17 and 18 of the simulated world, on both builds."""
    folder, genes = tmp_path_factory.mktemp("genomes"), world.genes().query("chrom in ['17', '18']")
    chromosomes = {chrom: bytearray(b"a" * 2_000_000) for chrom in ("17", "18")}
    for gene, exons in reference.coding_exons().query("gene in @genes.index").groupby("gene"):
        bases = genes.cds[gene] if genes.strand[gene] == "+" else reverse_complement(genes.cds[gene])
        for exon in exons.itertuples():
            size = exon.end - exon.start
            chromosomes[exon.chrom][exon.start : exon.end], bases = bases[:size].encode(), bases[size:]
    for build, shift in [("GRCh37", 0), ("GRCh38", world.GRCH38_SHIFT)]:
        text = "".join(
            f">chr{chrom}\n{'a' * shift}{bases.decode()}\n" for chrom, bases in chromosomes.items()
        )
        (folder / build).write_text(text)
    return folder


@pytest.fixture(scope="module")
def planted():
    sites = world.snvs().query("chrom in ['17', '18'] and residue > 1").sample(300, random_state=0)
    return world.forward_strand(sites).assign(sample=lambda table: table.index.astype(str))


@pytest.mark.parametrize(("build", "shift"), [("GRCh37", 0), ("GRCh38", world.GRCH38_SHIFT)])
def test_five_columns_and_a_genome_give_the_planted_effects(build, shift, planted, genomes, tmp_path):
    bare = planted.assign(pos=planted.pos + shift)[["sample", "chrom", "pos", "ref", "alt"]]
    bare.to_csv(tmp_path / "calls.tsv", sep="\t", header=False, index=False)
    cohort = read_cohort(tmp_path / "calls.tsv", genome=genomes / build)
    columns = ["gene", "consequence", "protein_change"]
    pd.testing.assert_frame_equal(cohort.mutations[columns], planted[columns])
    assert cohort.build == build and (cohort.mutations.context.str[10] == planted.ref).all()
    assert sorted(path.name for path in genomes.iterdir()) == ["GRCh37", "GRCh38"]


def test_a_genome_of_the_other_build_is_refused(planted, genomes):
    with pytest.raises(InputError, match="another build"):
        read_cohort(planted[["sample", "chrom", "pos", "ref", "alt"]], genome=genomes / "GRCh38")


def test_bare_vcf_with_a_wrong_header(genomes, tmp_path):
    exon = reference.coding_exons().query("gene == 'PTEN'").iloc[0]
    cds, at = world.genes().cds["PTEN"], exon.start + 10
    changes = {
        f"18 {at} . {cds[9:11]} {cds[9]}": "frameshift",
        f"18 {at + 9} . {cds[18:22]} {cds[18]}": "inframe",
        f"18 {at + 20} . {cds[29]} {cds[29]}AAA": "inframe",
        f"18 {exon.start + 1} . A G": "start_lost",
        f"18 {exon.end + 2} . A G": "splice",
        f"18 {exon.end + 4} . A G": "noncoding",
        f"18 {exon.end + world.INTRON - 1} . A G": "splice",
        "18 5 . A G": "noncoding",
    }
    records = [f"{site} . PASS ." for site in [*changes, "18 9 . C G", "3 9 . C G"]]
    cohort = read_cohort(
        vcf(tmp_path / "x.vcf", "##reference=hg38.fa", "", *records), genome=genomes / "GRCh37"
    )
    assert cohort.build == "GRCh37" and cohort.mutations.consequence.tolist() == list(changes.values())
    assert cohort.dropped.reason.tolist() == [
        "the reference allele is not the genome's",
        "the genome file has no sequence there",
    ]


@pytest.mark.real
def test_annotation_agrees_with_mc3_around_pik3ca(tmp_path):
    segment = "".join(fetch("reference/chr3_segment").read_text().splitlines()[1:])
    (tmp_path / "chr3.fa").write_text(f">3\n{'N' * 178_799_999}{segment}\n")
    calls = pd.concat(map(tumours.tcga_calls, ["BRCA", "BLCA"])).query("chrom == '3'")
    calls = calls[calls.pos.between(178_800_000, 179_299_000)]
    theirs = read_cohort(calls).mutations
    ours = read_cohort(calls[["sample", "chrom", "pos", "ref", "alt"]], genome=tmp_path / "chr3.fa").mutations
    both = theirs.merge(ours, on=["sample", "pos", "ref", "alt"]).query("gene_x == 'PIK3CA'")
    assert len(ours) == len(theirs) and len(both) > 400
    assert np.mean(both.consequence_x == both.consequence_y) > 0.99
    missense = both.query("consequence_x == 'missense'")
    assert np.mean(missense.protein_change_x == missense.protein_change_y) > 0.99
