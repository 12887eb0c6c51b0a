#include <omicast/io/io.hpp>
#include <omicast/omicast.hpp>

#include "support/networks.hpp"

TEST_CASE("Correlations, overlaps, powers, the tree and eigengenes agree with WGCNA", "[network]") {
  const Matrix x = Drawer(2).network();
  Matrix few = x.leftCols(6);
  CHECK(gap(oc::correlations(few, oc::CorrelationKind::biweight), from_r("bicor", 6)) < 1e-10);
  for (Index k = 2; k < few.size(); k += 7) few(k) = oc::undefined;
  CHECK(gap(oc::correlations(few), from_r("pairwise", 6)) < 1e-10);
  CHECK(gap(oc::correlations(few.leftCols(2), few), from_r("pairwise", 6).topRows(2)) < 1e-10);
  using enum oc::Network;
  for (const auto& [name, network] :
       {std::pair("unsigned", unsigned_links), std::pair("signed", signed_links),
        std::pair("signed hybrid", positive_links)}) {
    const oc::Similarity overlap =
        oc::topological_overlap(oc::adjacency(x, 5, {.network = network}), {.threads = 2});
    CHECK((overlap.topLeftCorner(5, 5).cast<double>().array() /
               from_r(std::string("overlap ") + name, 5).array() -
           1)
              .abs()
              .maxCoeff() < 1e-5);
    CHECK(overlap == overlap.transpose());
  }
  const oc::SoftPower power = oc::soft_power(x, {}, 0.85, {.threads = 2});
  Matrix trials(15, 3);
  for (Index k = 0; k < 15; ++k) {
    trials.row(k) << power.trials[k].r2, power.trials[k].slope, power.trials[k].mean_degree;
  }
  CHECK(gap(trials, from_r("power", 3)) < 1e-8);
  const oc::Similarity overlap = oc::topological_overlap(oc::adjacency(x, 5));
  const oc::Dendrogram tree = oc::average_linkage(overlap);
  Vector heights(84);
  for (Index k = 0; k < 84; ++k) heights[k] = tree.merges[6 * k].height;
  CHECK(gap(heights, from_r("heights")) < 1e-6);
  CHECK(std::ranges::is_permutation(tree.order(), oc::index_range(0, 500)));
  CHECK(adjusted_rand(oc::cut_tree(tree, overlap, {10, 3, std::nullopt, oc::Leftovers::stay_out}),
                      from_r("cut")) == 1);
  Indices labels(500);
  for (Index j = 0; j < 160; ++j) labels[j] = j < 90 ? 1 : 2;
  const oc::Eigengenes found = oc::eigengenes(x, labels);
  CHECK(gap(found.values, from_r("eigengenes", 2)) < 1e-9);
  CHECK(gap(found.explained, from_r("explained")) < 1e-9);
  CHECK(gap(found.models[1].predict(x), found.values.col(1)) < 1e-12);
  // Members follow their factor the more closely, the higher this is.
  for (const Index hub : oc::hub_genes(oc::module_membership(x, found), labels)) {
    CHECK((hub + 1) * 7 % 20 >= 17);
  }
}

TEST_CASE("Modules are WGCNA's, in each kind of network and at each depth", "[network]") {
  for (int setting = 0; setting < 20; ++setting) {
    const int depth = setting / 4;
    const bool is_signed = setting % 2 == 1;
    const bool robust = setting % 4 >= 2;
    const std::string name = oc::detail::concat(
        "modules ", depth, is_signed ? " signed" : " unsigned", robust ? " bicor" : " pearson");
    CAPTURE(name);
    const oc::ModuleOptions options{
        robust ? oc::CorrelationKind::biweight : oc::CorrelationKind::pearson,
        is_signed ? oc::Network::signed_links : oc::Network::unsigned_links,
        is_signed ? 10 : 5,
        {.min_size = 15,
         .depth = depth,
         .leftovers = depth % 2 == 0 ? oc::Leftovers::own_branch : oc::Leftovers::any_module}};
    CHECK(adjusted_rand(
              oc::find_modules(Drawer(3 + depth).network(), options, {.threads = 1 + setting % 3})
                  .labels,
              from_r(name)) >= 0.99);
  }
  CHECK(adjusted_rand(oc::consensus_modules({Drawer(11).network(), Drawer(12).network(80)},
                                            {.power = 5, .cut = {.min_size = 15}})
                          .labels,
                      from_r("consensus")) >= 0.99);
}

TEST_CASE("Copies, constants and tiny networks give sound numbers", "[network]") {
  Matrix x = Drawer(5).network().leftCols(120);
  x.col(1) = -3 * x.col(0);
  x.col(2) = x.col(0).array() + 1e3;
  x.col(3).setConstant(0.1);
  x.col(4).tail(58).setConstant(oc::undefined);
  for (const auto kind : {oc::CorrelationKind::pearson, oc::CorrelationKind::biweight}) {
    const Matrix r = oc::correlations(x, kind);
    CHECK((r.cwiseAbs().maxCoeff() <= 1 && gap(r.col(0).head(5), vec({1, -1, 1, 0, 0})) < 1e-12));
    const oc::Modules modules = oc::find_modules(x, {.correlation = kind});
    CHECK(modules.tree.merges.front().height >= 0);
    CHECK((modules.labels[3] == 0 && modules.count() > 0));
  }
  for (const Index size : {1, 2, 5}) CHECK(oc::find_modules(x.leftCols(size)).count() == 0);
  CHECK(oc::find_modules(Matrix::Ones(5, 40)).count() == 0);
  check_refused([&] { oc::find_modules(Matrix::Zero(3, 200'000), {.memory = 4'000'000'000}); },
                {"200000 features needs 320 GB", "4 GB may be used"});
  x(0, 9) = oc::infinity;
  check_refused([&] { oc::find_modules(x); }, {"infinite", "feature 9"});
}

TEST_CASE("Fisher's test is exact far below the smallest double", "[network]") {
  const auto log_p = [](Index shared, Index first, Index second, Index all) {
    return oc::fisher_overlap(shared, first, second, all).log10_p;
  };
  CHECK(gap(vec({log_p(3, 10, 12, 100), log_p(40, 50, 60, 20000), log_p(1, 30, 40, 100),
                 log_p(900, 1000, 1000, 20000), log_p(12, 30, 40, 100)}),
            from_r("fisher")) < 1e-10);
  CHECK((log_p(0, 3, 4, 10) == 0 && log_p(2, 6, 6, 10) == 0));
  const oc::GeneSets sets({{"wide", "", {"a", "b", "c", "d", "x"}},
                           {"absent", "", {"y"}},
                           {"narrow", "", {"a", "b", "b"}}},
                          {"a", "b", "c", "d", "e", "f"});
  const auto found = sets.enriched_in({"a", "b", "z"});
  CHECK((sets.matched() == 2 && found.size() == 2 && found[0].name == "narrow"));
  CHECK(gap(vec({found[0].overlap.p_value(), found[0].fdr, found[1].overlap.p_value()}),
            vec({1.0 / 15, 2.0 / 15, 6.0 / 15})) < 1e-12);
}

TEST_CASE("The stable modules are the planted ones, or it says which step ran dry", "[network]") {
  const auto cohort = [](std::uint64_t number) {
    return oc::simulate_modules(
        {.features = 600, .cohort = number, .platform_shift = number > 0 ? 0.5 : 0});
  };
  const auto training = cohort(0);
  oc::StableModules recipe{{cohort(1).x, cohort(2).x, cohort(3).x}, training.pathways};
  const oc::StableModuleSelection found = recipe.fit(training.x, training.label, {});
  for (const int side : {0, 1}) {
    REQUIRE(found.sides.at(side).stable.size() == 2);
    for (const oc::StableModule& module : found.sides.at(side).stable) {
      const Index planted = training.labels[module.representative];
      CHECK((planted % 2 != side && module.genes.size() >= 30 && module.representative % 2 == 0));
      CHECK(oc::detail::pick(training.labels, module.genes) ==
            Indices(module.genes.size(), planted));
      CHECK(module.function.value_or(oc::Enrichment{}).set == planted - 1);
    }
  }
  const auto why = [&](const oc::StableModules& changed) {
    return changed.fit(training.x, training.label, {}).why_empty;
  };
  check_contains(why({.references = recipe.references, .fdr = 1e-30}),
                 {"too few candidates", "0 genes"});
  check_contains(
      why({.references =
               {cohort(1).x,
                oc::simulate_modules({.features = 600, .modules = 0, .prognostic = 0}).x}}),
      {"no stable module", "2 and 0 modules"});
  check_contains(why({.references = recipe.references, .pathways = {training.pathways.back()}}),
                 {"no functional core", "2 stable modules"});
  check_refused(
      [&] { why({.references = recipe.references, .cell_types = {{"T", "", {"CD3E"}}}}); },
      {"cell types", "'CD3E'", "'gene001'"});
  check_refused([&] { why({.references = {training.x}}); }, {"reference cohorts is 1"});
}

TEST_CASE("The liver modules and the ovarian candidates are the published ones", "[data]") {
  const oc::io::ClinicalTable published(public_data("liver/female-published-modules.tsv"));
  const oc::Features x = oc::io::read_feature_table(public_data("liver/female.tsv.gz"))
                             .values.select_named(published.texts(0));
  const oc::Modules modules =
      oc::find_modules(x,
                       {.cut = {.min_size = 30, .leftovers = oc::Leftovers::any_module},
                        .reassign_ratio = 0,
                        .merge_height = 0.25},
                       {.threads = 2});
  CHECK((modules.powers.front().power == 6 && modules.count() == 18));
  CHECK(adjusted_rand(modules.labels, published.numbers(1)) >= 0.99);

  const auto joined =
      oc::io::join_samples({oc::io::read_number_table(public_data("ovarian/gse51088.tsv.gz"))},
                           oc::io::ClinicalTable(public_data("ovarian/gse51088-clinical.tsv")));
  const Vector extent =
      oc::io::read_classes(joined.clinical, joined.clinical.column("extent"), "advanced").labels;
  const Indices rows = oc::rising_order(extent);
  const oc::ModeratedFit fit = oc::ModeratedT{}.test(joined.blocks[0].select_rows(rows),
                                                     oc::Binary(oc::detail::pick(extent, rows)));
  const Vector rates = oc::benjamini_hochberg(fit.p_values);
  CHECK((rates.array() < 0.05 && fit.t.array() > 0).count() == 514);
  CHECK((rates.array() < 0.05 && fit.t.array() < 0).count() == 726);
}

TEST_CASE("Stable modules ignore the order of samples and features, units and constants",
          "[network]") {
  const auto cohort = [](std::uint64_t number) {
    return oc::simulate_modules({.features = 300, .modules = 4, .cohort = number});
  };
  const auto training = cohort(0);
  const oc::StableModules recipe{{cohort(1).x, cohort(2).x}};
  const auto genes = [&](const oc::Features& x, const oc::Binary& y) {
    Names names = oc::fit(recipe, x, y).feature_names();
    std::ranges::sort(names);
    return names;
  };
  const oc::Features& x = training.x;
  const Names expected = genes(x, training.label);
  const Indices rows = oc::Random(1).permutation(x.rows());
  CHECK(expected.size() == 4);
  CHECK(genes(x.select_rows(rows), training.label.select_rows(rows)) == expected);
  CHECK(genes(x.select_columns(oc::Random(2).permutation(300)), training.label) == expected);
  CHECK(genes(x.scale_rows(Vector::Constant(x.rows(), 1e6)), training.label) == expected);
  CHECK(genes(x.with_columns({299}, Matrix::Ones(x.rows(), 1)), training.label) == expected);
}
