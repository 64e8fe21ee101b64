"""The combined test's constants, each with its reason. One setting serves every cohort."""

# Which calls count (`screening`)
EVENT_BASES = 10  # callers split one complex change into several calls this close together
SILENT_SHARE = 0.25  # of substitutions, as the genetic code has it
STRAY_SILENT_SHARE = 0.005  # what gets past a filter on silent calls
FEWEST_SOUGHT = 0.2  # a gene's silent count is no background if it was sought in a smaller share of tumours
FEWEST_MISSENSE = 10  # without silent calls, fewer cannot give a background
FEWEST_WITH_OWN = 0.25  # of the tumours due to have a mutation that no other has; whole files have over 0.8
FEWEST_CODONS = 20  # with fewer, the hot spots of a gene or two can pass for a cut file
CLIFF_GENES, CLIFF_FOLD = 30, 8  # genes' counts fall off smoothly; a step this high and steep is a filter
BUSY_FOLD, BUSY_CALLS = 10, 100  # over the median and in all: above both, a tumour has hot spots of its own
REPEATS_IN_BURDEN = 2  # one fragile base must not make a gene's burden
FRAGILE_FOLD = 10  # a fragile base mutates this much faster than its kind; what that explains counts too

# Tumours' rates and the weights of mutations (`burden`)
# What a driver gene's extra mutations are taken to be. A wrong guess costs power, never validity.
ANY_DRIVER = {
    "mild missense": 0.15,
    "moderate missense": 0.2,
    "harsh missense": 0.2,
    "nonsense or splice": 0.23,
    "inframe": 0.04,
    "frameshift": 0.18,
}
SUPPRESSOR = {"nonsense or splice": 0.55, "frameshift": 0.45}
MISSENSE_GRADES = [5, 8]  # the severities at which moderate and harsh begin: BLOSUM80 of -1 and -4
INDEL_PRIOR = 3  # imaginary indels at the usual ratio to substitutions: a tumour's own few are a poor guide
SPECTRUM_PRIOR = 30  # imaginary calls with the cohort's spectrum, for a class of few tumours
QUIET_BURDEN = 8  # added before classing by doublings, so that tumours with a handful of calls share a class
# The excess that can just be detected: a few mutations, 3 standard deviations, and the doubt about the rate.
EXCESS_FLOOR, EXCESS_DEVIATIONS, EXCESS_SHARE = 4, 3, 0.5
OWN_INDEL_SHARE = 0.5  # of a gene's indels, those that follow its repeats and not its rate of substitutions
STEPS_PER_NAT, HEAVIEST = 3, 30  # weights are rounded to whole steps, which makes the p-value exact

# Genes' rates (`gene_rates`)
# A tenth of genes stray five times as far, in variance, from what their covariates predict. A rare few may
# be anywhere, so that a gene with many silent mutations is believed even if all the others are alike.
COMPONENT_SHARES, STRAY_FOLD, WILD_SHAPE = [0.898, 0.1, 0.002], 5, 0.3
LOG_SHAPES = -1.0, 4.5  # genes differ by no more than 165%, and by no less than 10%
SHAPE_WITHOUT_SILENT = 2  # lets one passenger gene in 3,000 mutate ten times faster than predicted
SITE_ERROR = 0.15  # however many neutral mutations a gene has, they predict the others no better than this
EXPRESSION_FLOOR = 1000  # added before the logarithm, since lower levels are noise
WILDEST_COVARIATE = 4  # standard deviations: beyond it a linear effect is not to be believed
RATE_RIDGE = 400  # coefficients of standardised covariates have a prior standard deviation of 0.05
FEWEST_FOR_REGRESSION = 10  # mutations; with fewer, all genes get one rate
GENE_VARIANCE = 0.1  # of rates around the prediction: it bounds the weight of a long gene in the regression
COUNT_CAP = 5  # the regression sees at most this times (1 + expected), so that drivers cannot bend it
LEVEL_PRIOR = 10  # imaginary mutations that hold an effect's level at 1 in a small cohort
FITS = 3  # the passengers and the rates depend on each other, and have settled by then
SCREEN_FDR = 0.1  # lenient, since a driver among the passengers does more harm than a passenger left out
NEIGHBOUR_REACHES = 2, 15  # in genes: a cluster of paralogues, and a replication domain
NEIGHBOUR_VARIANCE = 0.2  # bounds the weight of one long neighbour
NEIGHBOUR_PRIOR = 5  # imaginary mutations, for a neighbourhood that has few
LOG_RATE_SCALE = 4  # brings the spread of a log rate near the other covariates' 1

# Clustering (`clustering`)
CLUSTER_CODONS = 5  # a loop or a binding motif
CHANGES_PER_BASE = 1.3  # a base that can change silently, or a CpG codon, often has more than one way to
PAIRS_PRIOR = 8, 2  # imaginary pairs, seen and due: with no data, four times as many as by chance
LEAST_PAIRS_EXCESS = 0.5  # sequence context gives this much in any cohort
MOST_PAIRS_EXCESS = 4  # more than this comes from repeats that the artefact guards set aside
WINDOW_POWER = 0.8  # adjacent codons' rates are correlated, so a window evens them out less than in full
LISTED_CPG_SHARE = 1 / 3  # of listed hot spots, those taken to be at a CpG: the list favours mutable codons

# Joining the signals (`signals`)
CLUSTER_LEVEL = 0.3  # a clustering p-value above this is no evidence, and costs nothing more
TRUNCATING_SHARE = 0.2  # of the error rate, kept for genes whose only signal is truncating mutations

# Roles (`effects`)
ROLE_FDR = 0.1  # a little beyond the usual cut-off, so that near misses are described too
ROLE_LEVEL = 0.05  # the gene is already taken for a driver, so a p-value needs no correction
BROKEN, SURELY_BROKEN = 0.01, 1e-5  # p_truncating; an oncogene's stray truncating calls reach the first
FOCAL, SURELY_FOCAL = 0.5, 0.75  # share at hot spots; a suppressor's missense changes scatter over a domain
SURELY_CLUSTERED = 1e-15  # p_clustering; a suppressor with that many calls would be surely broken too
MOST_LISTED = 0.1  # of a protein; where more of it is listed, as of TP53, a listed residue is no hot spot
