"""Learning from imbalanced medical data, as stateless functions on numpy alone.

The API is flat: `refimpl.smote` is the function, and `refimpl.samplers.smote` its module. A module
is loaded when one of its names is first used. `__init__.pyi` repeats the names for type checkers.
"""

from importlib import import_module

_NAMES = {
    "adapters.classifier": "SklearnClassifier",
    "adapters.foreign": "from_sklearn",
    "adapters.sampler": "ImblearnSampler",
    "audit.explain": "audit_rows",
    "audit.findings": "Audit",
    "audit.laws": "check_learner check_sampler",
    "audit.oversampled": "oversampling_sign",
    "audit.scores": "check_scores",
    "audit.verify": "verify",
    "bayesnet.inference": "posterior",
    "bayesnet.k2": "k2 k2_score",
    "bayesnet.knowledge": "Knowledge knowledge",
    "bayesnet.network": "Network network",
    "bayesnet.sampling": "forward_sample sample_given",
    "benchmarking": "Benchmark benchmark",
    "classifiers.bayes_net": "fit_bayes_net",
    "classifiers.boosting": "fit_boosting",
    "classifiers.c45": "fit_c45",
    "classifiers.forest": "fit_forest",
    "classifiers.indicators": "with_indicators",
    "classifiers.knn": "fit_knn",
    "classifiers.knn_leave_one_out": "knn_leave_one_out",
    "classifiers.leave_one_out": (
        "bayes_net_leave_one_out leave_one_out logistic_leave_one_out mlp_leave_one_out "
        "naive_bayes_leave_one_out svm_leave_one_out"
    ),
    "classifiers.logistic": "fit_logistic",
    "classifiers.margins": "margins",
    "classifiers.mlp": "fit_mlp",
    "classifiers.model": "Model predict predict_proba",
    "classifiers.naive_bayes": "fit_naive_bayes",
    "classifiers.out_of_fold": "out_of_fold",
    "classifiers.smo": "smo",
    "classifiers.svm": "fit_svm",
    "data.build": "dataset",
    "data.dataset": "Dataset",
    "data.discretise": "fit_edges",
    "data.drift": "drift",
    "data.export": "to_arrays to_columns",
    "data.folds": "assign_folds",
    "errors": "InputError",
    "evaluation.calibration": "with_calibration",
    "evaluation.columns": "column_notes",
    "evaluation.comparison": "Comparison compare",
    "evaluation.cross_validation": "cross_validate",
    "evaluation.delong": "auc_difference auc_interval",
    "evaluation.scores": "Scores",
    "evaluation.selection": "fit_best",
    "evaluation.thresholds": "with_threshold",
    "evaluation.validation": "Validation validate",
    "io.bif": "read_bif",
    "io.bif_write": "write_bif",
    "io.knowledge": "read_knowledge",
    "io.saved": "load save",
    "io.table": "read_table",
    "io.to_c": "to_c",
    "io.write": "write_table",
    "metrics.catalogue": "Metric",
    "metrics.counts": "accuracy confusion f1 g_mean mcc precision sensitivity specificity",
    "metrics.probability": "brier calibration calibration_curve net_benefit",
    "metrics.ranking": "auc average_precision precision_recall_curve roc_curve",
    "neighbours.search": "nearest",
    "report.benchmark": "plot_critical_difference",
    "report.dot": "to_dot",
    "report.figures": (
        "plot_calibration plot_decision_curve plot_differences plot_precision_recall "
        "plot_resampled plot_roc"
    ),
    "report.models": "describe",
    "report.page": "to_html",
    "report.summary": "to_csv to_dict to_markdown to_text",
    "samplers.adasyn": "adasyn",
    "samplers.borderline": "borderline_smote borderline_smote2",
    "samplers.centroids": "cluster_centroids",
    "samplers.chain": "chain smote_enn smote_ipf smote_tomek",
    "samplers.condensing": "condensed_nearest_neighbour one_sided_selection",
    "samplers.editing": (
        "all_knn edited_nearest_neighbours neighbourhood_cleaning "
        "repeated_edited_nearest_neighbours"
    ),
    "samplers.ensembles": "boosted",
    "samplers.generative": "generative_oversample",
    "samplers.hardness": "instance_hardness",
    "samplers.ipf": "partition_filter",
    "samplers.kmeans_smote": "kmeans_smote",
    "samplers.learners": "bagged with_sampler",
    "samplers.mds": "mds",
    "samplers.near_miss": "near_miss near_miss2 near_miss3",
    "samplers.origins": "Copied Interpolated",
    "samplers.polynom_fit": "polynom_fit_smote",
    "samplers.prowsyn": "prowsyn",
    "samplers.random": "class_weights random_oversample random_undersample",
    "samplers.resampled": "Resampled",
    "samplers.rose": "rose",
    "samplers.safe_level": "safe_level_smote",
    "samplers.smote": "smote",
    "samplers.smoterand": "reliability smoterand_asc smoterand_desc",
    "samplers.svm_smote": "svm_smote",
    "samplers.tomek": "tomek_links",
    "samplers.votes": "smote_n smote_nc",
    "version": "__version__",
}
_MODULE = {name: module for module, names in _NAMES.items() for name in names.split()}
__all__ = sorted(_MODULE)


def __getattr__(name: str) -> object:
    if name not in _MODULE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f".{_MODULE[name]}", __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
