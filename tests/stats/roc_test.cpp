#include <omicast/stats/ranks.hpp>
#include <omicast/stats/roc.hpp>

#include "support/class_cohort.hpp"

TEST_CASE("ROC curves and DeLong's interval and test agree with pROC", "[stats]") {
  const ClassCohort cohort;
  const oc::RocCurve curve = oc::roc_curve(cohort.label, cohort.x.col(0));
  Matrix points(curve.points.size(), 2);
  for (Index k = 0; k < points.rows(); ++k) {
    points.row(k) << curve.points[k].false_positive_rate, curve.points[k].true_positive_rate;
  }
  CHECK(gap(points, ClassCohort::known("roc", 2)) < 1e-12);
  CHECK(gap(vec({curve.area.lower, curve.area.value, curve.area.upper}),
            ClassCohort::known("delong")) < 1e-10);
  const oc::Difference lead = oc::compare_auc(cohort.label, cohort.x.col(0), cohort.x.col(2));
  CHECK(gap(vec({lead.lower, lead.upper, lead.p_value}), ClassCohort::known("delong.paired")) <
        1e-10);
}

TEST_CASE("Precision, recall and their kin, worked by hand", "[stats]") {
  const oc::Binary y({1, 0, 1, 0, 1, 0});
  const Vector scores = vec({5, 4, 3, 3, -1, -2});
  CHECK(gap(oc::precision_recall_curve(y, scores).area, (1 + 0.5 + 0.6) / 3) < 1e-14);
  CHECK(gap(oc::precision_recall_curve(y, Vector::Zero(6)).area, 0.5) < 1e-14);
  const oc::Confusion calls = oc::confusion(y, scores);
  CHECK(gap(vec({calls.sensitivity(), calls.specificity(), calls.precision(), calls.f1()}),
            vec({2.0 / 3, 1.0 / 3, 0.5, 4.0 / 7})) < 1e-14);
  CHECK_FALSE(oc::is_defined(oc::confusion(y, scores, 9).precision()));
  CHECK(oc::roc_curve(oc::Binary({1, 0, 0}), vec({3e-11, 1e-11, 2e-11})).area.value == 1);
  const oc::Binary alike({1, 1, 1});
  CHECK_FALSE(oc::is_defined(oc::roc_curve(alike, vec({1, 2, 3})).area.value));
  CHECK_FALSE(oc::is_defined(oc::precision_recall_curve(alike, vec({1, 2, 3})).area));
  CHECK_FALSE(oc::is_defined(oc::compare_auc(alike, vec({1, 2, 3}), vec({3, 2, 1})).p_value));
}

TEST_CASE("Ranks tell apart what a float cannot", "[stats]") {
  CHECK(oc::midranks(vec({1 + 1e-12, -0.0, 1e300, 1, 0, -1e-300, 1e299, -4})) ==
        vec({6, 3.5, 8, 5, 3.5, 2, 7, 1}));
}

TEST_CASE("Midranks count the smaller and the equal, in short lists and long", "[stats]") {
  const Index size = GENERATE(1, 16, 17, 64, 65, 1200);
  const Vector values = (5 * oc::Random(size).normals(size, 1)).array().round();
  const Vector expected = values.unaryExpr([&](double value) {
    return static_cast<double>((values.array() < value).count() +
                               (values.array() <= value).count() + 1) /
           2;
  });
  CHECK(oc::midranks(values) == expected);
}
