"""scikit-learn estimators and pipelines that tell driver mutations from passengers."""
