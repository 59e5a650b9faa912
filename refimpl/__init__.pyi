from .adapters.classifier import SklearnClassifier as SklearnClassifier
from .adapters.foreign import from_sklearn as from_sklearn
from .adapters.sampler import ImblearnSampler as ImblearnSampler
from .audit.explain import audit_rows as audit_rows
from .audit.findings import Audit as Audit
from .audit.laws import check_learner as check_learner, check_sampler as check_sampler
from .audit.oversampled import oversampling_sign as oversampling_sign
from .audit.scores import check_scores as check_scores
from .audit.verify import verify as verify
from .bayesnet.inference import posterior as posterior
from .bayesnet.k2 import k2 as k2, k2_score as k2_score
from .bayesnet.knowledge import Knowledge as Knowledge, knowledge as knowledge
from .bayesnet.network import Network as Network, network as network
from .bayesnet.sampling import forward_sample as forward_sample, sample_given as sample_given
from .benchmarking import Benchmark as Benchmark, benchmark as benchmark
from .classifiers.bayes_net import fit_bayes_net as fit_bayes_net
from .classifiers.boosting import fit_boosting as fit_boosting
from .classifiers.c45 import fit_c45 as fit_c45
from .classifiers.forest import fit_forest as fit_forest
from .classifiers.indicators import with_indicators as with_indicators
from .classifiers.knn import fit_knn as fit_knn
from .classifiers.knn_leave_one_out import knn_leave_one_out as knn_leave_one_out
from .classifiers.leave_one_out import (
    bayes_net_leave_one_out as bayes_net_leave_one_out,
    leave_one_out as leave_one_out,
    logistic_leave_one_out as logistic_leave_one_out,
    mlp_leave_one_out as mlp_leave_one_out,
    naive_bayes_leave_one_out as naive_bayes_leave_one_out,
    svm_leave_one_out as svm_leave_one_out,
)
from .classifiers.logistic import fit_logistic as fit_logistic
from .classifiers.margins import margins as margins
from .classifiers.mlp import fit_mlp as fit_mlp
from .classifiers.model import Model as Model, predict as predict, predict_proba as predict_proba
from .classifiers.naive_bayes import fit_naive_bayes as fit_naive_bayes
from .classifiers.out_of_fold import out_of_fold as out_of_fold
from .classifiers.smo import smo as smo
from .classifiers.svm import fit_svm as fit_svm
from .data.build import dataset as dataset
from .data.dataset import Dataset as Dataset
from .data.discretise import fit_edges as fit_edges
from .data.drift import drift as drift
from .data.export import to_arrays as to_arrays, to_columns as to_columns
from .data.folds import assign_folds as assign_folds
from .errors import InputError as InputError
from .evaluation.calibration import with_calibration as with_calibration
from .evaluation.columns import column_notes as column_notes
from .evaluation.comparison import Comparison as Comparison, compare as compare
from .evaluation.cross_validation import cross_validate as cross_validate
from .evaluation.delong import auc_difference as auc_difference, auc_interval as auc_interval
from .evaluation.scores import Scores as Scores
from .evaluation.selection import fit_best as fit_best
from .evaluation.thresholds import with_threshold as with_threshold
from .evaluation.validation import Validation as Validation, validate as validate
from .io.bif import read_bif as read_bif
from .io.bif_write import write_bif as write_bif
from .io.knowledge import read_knowledge as read_knowledge
from .io.saved import load as load, save as save
from .io.table import read_table as read_table
from .io.to_c import to_c as to_c
from .io.write import write_table as write_table
from .metrics.catalogue import Metric as Metric
from .metrics.counts import (
    accuracy as accuracy,
    confusion as confusion,
    f1 as f1,
    g_mean as g_mean,
    mcc as mcc,
    precision as precision,
    sensitivity as sensitivity,
    specificity as specificity,
)
from .metrics.probability import (
    brier as brier,
    calibration as calibration,
    calibration_curve as calibration_curve,
    net_benefit as net_benefit,
)
from .metrics.ranking import (
    auc as auc,
    average_precision as average_precision,
    precision_recall_curve as precision_recall_curve,
    roc_curve as roc_curve,
)
from .neighbours.search import nearest as nearest
from .report.benchmark import plot_critical_difference as plot_critical_difference
from .report.dot import to_dot as to_dot
from .report.figures import (
    plot_calibration as plot_calibration,
    plot_decision_curve as plot_decision_curve,
    plot_differences as plot_differences,
    plot_precision_recall as plot_precision_recall,
    plot_resampled as plot_resampled,
    plot_roc as plot_roc,
)
from .report.models import describe as describe
from .report.page import to_html as to_html
from .report.summary import (
    to_csv as to_csv,
    to_dict as to_dict,
    to_markdown as to_markdown,
    to_text as to_text,
)
from .samplers.adasyn import adasyn as adasyn
from .samplers.borderline import (
    borderline_smote as borderline_smote,
    borderline_smote2 as borderline_smote2,
)
from .samplers.centroids import cluster_centroids as cluster_centroids
from .samplers.chain import (
    chain as chain,
    smote_enn as smote_enn,
    smote_ipf as smote_ipf,
    smote_tomek as smote_tomek,
)
from .samplers.condensing import (
    condensed_nearest_neighbour as condensed_nearest_neighbour,
    one_sided_selection as one_sided_selection,
)
from .samplers.editing import (
    all_knn as all_knn,
    edited_nearest_neighbours as edited_nearest_neighbours,
    neighbourhood_cleaning as neighbourhood_cleaning,
    repeated_edited_nearest_neighbours as repeated_edited_nearest_neighbours,
)
from .samplers.ensembles import boosted as boosted
from .samplers.generative import generative_oversample as generative_oversample
from .samplers.hardness import instance_hardness as instance_hardness
from .samplers.ipf import partition_filter as partition_filter
from .samplers.kmeans_smote import kmeans_smote as kmeans_smote
from .samplers.learners import bagged as bagged, with_sampler as with_sampler
from .samplers.mds import mds as mds
from .samplers.near_miss import (
    near_miss as near_miss,
    near_miss2 as near_miss2,
    near_miss3 as near_miss3,
)
from .samplers.origins import Copied as Copied, Interpolated as Interpolated
from .samplers.polynom_fit import polynom_fit_smote as polynom_fit_smote
from .samplers.prowsyn import prowsyn as prowsyn
from .samplers.random import (
    class_weights as class_weights,
    random_oversample as random_oversample,
    random_undersample as random_undersample,
)
from .samplers.resampled import Resampled as Resampled
from .samplers.rose import rose as rose
from .samplers.safe_level import safe_level_smote as safe_level_smote
from .samplers.smote import smote as smote
from .samplers.smoterand import (
    reliability as reliability,
    smoterand_asc as smoterand_asc,
    smoterand_desc as smoterand_desc,
)
from .samplers.svm_smote import svm_smote as svm_smote
from .samplers.tomek import tomek_links as tomek_links
from .samplers.votes import smote_n as smote_n, smote_nc as smote_nc
from .version import __version__ as __version__
