"""From a cohort and its clinical tables to the survival screen of its mutated genes."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from driverlab.cohort.clinical import ColumnNames, column_names, read_survival
from driverlab.cohort.model import NON_SILENT, Cohort
from driverlab.formats.clinical import ClinicalSource, endpoint_name
from driverlab.survival.cox import hazard_ratios
from driverlab.survival.screen import survival_screen
from driverlab.survival.tables import complete, with_carriers

FEWEST_RATIOS = 10  # the best genes get a hazard ratio, significant or not
MOST_RATIOS = 40  # each is a Cox model of its own


@dataclass(frozen=True)
class CohortSurvival:
    """The result of `cohort_survival`.

    table
        By mutated gene, smallest p-value first: patients (followed, and sequenced for it), carriers, events,
        expected, hazard_ratio, ratio_low, ratio_high, p_value, q_value, and the reason if it was not tested.
    patients, carriers
        The survival table and the carrier table that were tested.
    """

    table: pd.DataFrame
    patients: pd.DataFrame
    carriers: pd.DataFrame
    cohort: Cohort
    endpoint: str
    notes: list[str]

    def curves(self, genes: Iterable[str]) -> dict[str, pd.DataFrame]:
        """For `kaplan_meier`: by title, the patients who were sequenced for each gene."""
        sequenced = self.cohort.sequenced(genes).set_axis(self.cohort.sample_table.patient)
        curves = {}
        for gene, is_sequenced in sequenced.loc[self.patients.index].items():
            carriers = self.carriers.patient[self.carriers.gene == gene]
            title = f"{gene}, q = {self.table.q_value[gene]:.2g}"
            curves[title] = with_carriers(self.patients[is_sequenced], carriers)
        return curves


def cohort_survival(
    cohort: Cohort,
    clinical: ClinicalSource,
    *,
    endpoint: str = "overall",
    adjust: ColumnNames = (),
    fdr: float = 0.05,
) -> CohortSurvival:
    """Test whether a non-silent mutation in each gene goes with survival. See docs/survival.md.

    clinical
        A table, several of them, a cBioPortal study or GDC folder, or a DataFrame.
    endpoint
        One of `formats.clinical.ENDPOINTS`, or its abbreviation.
    adjust
        Clinical columns to adjust for, beside burden.
    fdr
        Genes with a q-value below this get a hazard ratio, as do the ten best.
    """
    adjust = column_names(adjust)
    survival, notes = read_survival(clinical, cohort, endpoint, adjust)
    samples = cohort.sample_table.query("patient in @survival.index")
    is_repeat = samples.lineage.duplicated()
    if is_repeat.any():
        notes.append(f"Related samples count as one patient, which leaves out {is_repeat.sum():,}.")
    if samples.hypermutated.any():
        notes.append(f"Hypermutated tumours are left out: {samples.hypermutated.sum():,}.")
    patient = samples.patient[~is_repeat & ~samples.hypermutated]
    patients = complete(survival.loc[patient], adjust)
    cohort = cohort.with_samples(patient.index[patient.isin(patients.index)])
    if cohort.panel_of.nunique() > 1:
        notes.append("Patients are compared within each panel, and only for the genes that it holds.")

    changes = cohort.mutations[cohort.mutations.consequence.isin(NON_SILENT)]
    carriers = pd.DataFrame({"patient": changes["sample"].map(patient), "gene": changes.gene})
    table = survival_screen(patients, carriers, adjust=adjust)
    wanted = min(max(FEWEST_RATIOS, (table.q_value < fdr).sum()), MOST_RATIOS)
    reported = table.p_value.dropna().index[:wanted]
    ratios = hazard_ratios(patients, carriers[carriers.gene.isin(reported)], adjust=adjust)
    table = table.loc[:, :"expected"].join(ratios).join(table.loc[:, "p_value":])
    table.insert(0, "patients", cohort.tumours_sequenced(table.index))
    notes.append(
        f"The test takes {len(patients):,} patients with {patients.event.sum():,} events, and is "
        "adjusted for each tumour's number of coding mutations."
    )
    return CohortSurvival(table, patients, carriers, cohort, endpoint_name(endpoint), notes)
