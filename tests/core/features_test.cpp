#include <omicast/core/covariate_basis.hpp>
#include <omicast/core/features.hpp>
#include <omicast/core/linalg.hpp>
#include <omicast/core/random.hpp>

#include "support/checks.hpp"

static_assert(oc::DenseMatrix<Eigen::ArrayXXf> && oc::DenseMatrix<const Eigen::Map<Matrix>&>);
static_assert(!oc::DenseMatrix<Eigen::MatrixXi> && !oc::DenseMatrix<std::vector<double>>);

TEST_CASE("Features reads every dense layout alike", "[core]") {
  const Matrix x = oc::Random(1).normals(7, 5).cast<float>().cast<double>();
  const Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> by_row =
      x.cast<float>();
  const Eigen::Map<const Matrix, 0, Eigen::Stride<7, 2>> strided(x.data(), 4, 5);
  CHECK(oc::Features(by_row).to_matrix() == x);
  CHECK(oc::Features(by_row.block(1, 2, 3, 2)).to_matrix() == x.block(1, 2, 3, 2));
  CHECK(oc::Features(x.transpose()).to_matrix() == x.transpose());
  CHECK(oc::Features(x.row(2)).to_matrix() == x.row(2));
  CHECK(oc::Features(strided).to_matrix() == strided);
  CHECK(oc::Features(x.array() + 1).to_matrix() == (x.array() + 1).matrix());
}

TEST_CASE("A panel holds what its columns do, through every kind of view", "[core]") {
  using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  oc::Random random(GENERATE(range(1, 9)));
  const Index rows = 1 + random.below(30);
  const RowMajor values = random.normals(rows, 40).cast<float>();
  const oc::Features x = values.rightCols(37);
  const auto doubled = [](Index j, oc::ColumnRef column) { column *= static_cast<double>(j); };
  for (const oc::Features& view :
       {x, x.select_rows(random.permutation(rows)), x.select_columns(oc::complement({0, 20}, 37)),
        x.arranged_as(oc::Axis(38), oc::index_range(-1, 38)), x.map_columns(doubled),
        oc::Features::join({x, x.scale_rows(random.normals(rows, 1))})}) {
    for (Index first = 0; first < view.cols(); ++first) {
      Matrix panel(rows, std::min(1 + random.below(20), view.cols() - first));
      view.read_panel(first, panel);
      Matrix columns = panel;
      for (Index k = 0; k < panel.cols(); ++k) columns.col(k) = view.column(first + k);
      CHECK(gap(panel, columns) == 0);
    }
  }
  Matrix wide(rows, 38);
  check_refused([&] { x.read_panel(0, wide); }, {"38 columns"});
}

TEST_CASE("Features borrows a named matrix and owns a temporary", "[core]") {
  Matrix x = Matrix::Ones(3, 2);
  const oc::Features borrowed = oc::Features(x).select_rows({2}).select_columns({1});
  const oc::Features expression = 2 * x;
  const oc::Features moved = Matrix(x);
  const oc::Features copied = oc::Features::owning(x.transpose());
  x(2, 1) = 5;
  CHECK(copied.to_matrix()(1, 2) == 1);
  CHECK(borrowed.to_matrix()(0, 0) == 5);
  CHECK(expression.to_matrix()(2, 1) == 2);
  CHECK(moved.to_matrix()(2, 1) == 1);
}

TEST_CASE("Views compose, and names and blocks follow their columns", "[core]") {
  const Matrix a = oc::Random(1).normals(4, 3);
  const Matrix b = oc::Random(2).normals(4, 2);
  const oc::Features joined = oc::with_covariates(
      oc::join_blocks({oc::Features(a).with_feature_names({"a0", "a1", "a2"}),
                       oc::Features(b.col(0)).with_feature_names({"b"})}),
      oc::Features(b.col(1)).with_feature_names({"age"}).with_sample_names({"p", "q", "r", "s"}));
  const oc::Features view =
      joined.select_rows({3, 1, 0})
          .map_columns([](Index j, oc::ColumnRef v) { v.array() += static_cast<double>(j); })
          .select_named({"age", "a1", "b"})
          .select_rows({1});
  CHECK(view.to_matrix() == vec({b(1, 1) + 4, a(1, 1) + 1, b(1, 0) + 3}).transpose());
  CHECK(view.samples().names() == Names{"q"});
  CHECK(view.covariate_columns() == Indices{0});
  CHECK(view.block_columns(1) == Indices{2});
}

TEST_CASE("Features names what is wrong", "[core]") {
  Matrix x = Matrix::Zero(3, 2);
  x(2, 1) = oc::undefined;
  const auto check = [](const oc::Features& view) {
    Vector values = view.column(0);
    view.check_finite("here", 0, values);
  };
  const oc::Features named =
      oc::Features(x).with_sample_names({"p", "q", "r"}).with_feature_names({"A", "B"});
  check_refused([&] { check(named.select_columns({1})); },
                {"here", "NaN", "sample 'r'", "feature 'B'"});
  check_refused([&] { check(oc::Features(x).select_rows({2}).select_columns({1})); },
                {"sample 2", "feature 1"});
  check_refused([&] { (void)named.select_rows({3}); }, {"indices[0] is 3", "below 3"});
  check_refused([&] { (void)named.select_named({"A", "C"}); }, {"lacks 'C'"});
  check_refused([&] { (void)named.with_feature_names({"A", "A"}).select_named({"A"}); },
                {"'A' occurs twice"});
  check_refused([&] { oc::join_blocks({named, named.select_rows({0, 2, 1})}); },
                {"'q'", "'r'", "same order"});
}

TEST_CASE("The covariate basis leaves out what is already spanned", "[core]") {
  Matrix covariates = oc::Random(3).normals(9, 4);
  covariates.col(1).setConstant(0.1);
  covariates.col(3) = 3 * covariates.col(0) - covariates.col(2);
  const oc::detail::CovariateBasis fixed("test", covariates, 9);
  Matrix design = Matrix::Ones(9, 5);
  design.rightCols(4) = covariates;
  CHECK(gap(oc::detail::atb(fixed.basis(), fixed.basis()), Matrix::Identity(3, 3)) < 1e-14);
  CHECK(gap(oc::detail::ab(design, fixed.to_effects()), fixed.basis()) < 1e-14);
}
