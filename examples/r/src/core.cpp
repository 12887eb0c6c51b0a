// Turns R's values into the library's and back. It knows no method.

#include <omicast/wrap/functions.hpp>
#include <omicast/wrap/model.hpp>

// R's headers define short macros, so they come last.
#include <Rcpp/Lightest>
// clang-format off
#include <R_ext/Altrep.h>
#include <R_ext/Visibility.h>
// clang-format on

namespace {

namespace oc = omicast;
using oc::Fields;
using oc::wrap::Model;

const oc::RecipeBook& book() {
  static const oc::RecipeBook recipes = oc::library_recipes();
  return recipes;
}

oc::Names names_of(SEXP texts) {
  oc::Names names(Rf_xlength(texts));
  for (R_xlen_t k = 0; k < std::ssize(names); ++k) {
    names[k] = Rf_translateCharUTF8(STRING_ELT(texts, k));
  }
  return names;
}

Rcpp::CharacterVector texts_of(const oc::Names& names) {
  Rcpp::CharacterVector texts(std::ssize(names));
  for (R_xlen_t k = 0; k < texts.size(); ++k) texts[k] = Rf_mkCharCE(names[k].c_str(), CE_UTF8);
  return texts;
}

std::string text_of(SEXP text) { return names_of(text).at(0); }

oc::Vector vector_of(const Rcpp::NumericVector& values) {
  return Eigen::Map<const oc::Vector>(values.begin(), values.size());
}

Rcpp::NumericVector numbers_of(const oc::Vector& values) {
  return {values.data(), values.data() + values.size()};
}

/// A list with names is one part, and one without is a list of parts.
Fields fields_of(const Rcpp::List& given) {
  Fields fields;
  const oc::Names names = names_of(Rf_getAttrib(given, R_NamesSymbol));
  for (R_xlen_t k = 0; k < std::ssize(names); ++k) {
    SEXP value = given[k];
    Fields::Field field{.name = names[k], .is_list = Rf_xlength(value) != 1};
    if (TYPEOF(value) == VECSXP) {
      field.kind = Fields::Kind::part;
      field.is_list = Rf_isNull(Rf_getAttrib(value, R_NamesSymbol)) == TRUE;
      for (SEXP part : field.is_list ? Rcpp::List(value) : Rcpp::List::create(value)) {
        field.parts.push_back(fields_of(part));
      }
    } else if (TYPEOF(value) == STRSXP) {
      field.kind = Fields::Kind::text;
      field.texts = names_of(value);
    } else {
      field.numbers = Rcpp::as<std::vector<double>>(value);
    }
    fields.add(std::move(field));
  }
  return fields;
}

Rcpp::List list_of(const Fields& fields) {
  Rcpp::List result(std::ssize(fields.all()));
  oc::Names names;
  for (const Fields::Field& field : fields.all()) {
    const R_xlen_t k = std::ssize(names);
    names.push_back(field.name);
    if (field.kind == Fields::Kind::text) {
      result[k] = texts_of(field.texts);
    } else if (field.kind == Fields::Kind::part) {
      Rcpp::List parts(std::ssize(field.parts));
      for (R_xlen_t p = 0; p < parts.size(); ++p) parts[p] = list_of(field.parts[p]);
      result[k] = field.is_list ? parts : Rcpp::List(parts[0]);
    } else {
      Rcpp::NumericVector numbers(field.numbers.begin(), field.numbers.end());
      for (double& number : numbers) number += field.name == "columns" ? 1 : 0;
      result[k] = numbers;
    }
  }
  result.names() = texts_of(names);
  return result;
}

/// Borrows matrices of doubles: the omics blocks, and then the covariates, which may be NULL.
oc::Features features_of(const Rcpp::List& matrices) {
  const auto view = [](SEXP values) {
    SEXP names = Rf_getAttrib(values, R_DimNamesSymbol);
    const auto along = [&](int side) {
      return Rf_isNull(names) == TRUE ? oc::Names() : names_of(VECTOR_ELT(names, side));
    };
    return oc::wrap::view_of(REAL_RO(values), Rf_nrows(values), Rf_ncols(values), 1,
                             Rf_nrows(values), along(1), along(0));
  };
  std::vector<oc::Features> blocks;
  for (R_xlen_t b = 0; b + 1 < matrices.size(); ++b) blocks.push_back(view(matrices[b]));
  const oc::Features x = blocks.size() == 1 ? blocks.front() : oc::join_blocks(blocks);
  SEXP covariates = matrices[matrices.size() - 1];
  return Rf_isNull(covariates) == TRUE ? x : oc::with_covariates(x, view(covariates));
}

oc::wrap::Column column_of(const Rcpp::List& y) {
  return {text_of(y["kind"]), vector_of(y["values"]), vector_of(y["events"]),
          vector_of(y["groups"])};
}

/// R's own check would jump over the workers, so it is made where it cannot, and raised afterwards.
template <class Work>
auto interruptible(SEXP threads, SEXP seed, const Work& work) {
  const auto is_interrupted = [] {
    return R_ToplevelExec([](void*) { R_CheckUserInterrupt(); }, nullptr) == FALSE;
  };
  try {
    return work(
        oc::wrap::host_run(Rcpp::as<double>(threads), Rcpp::as<double>(seed), is_interrupted));
  } catch (const oc::Cancelled&) {
    throw Rcpp::internal::InterruptedException();
  }
}

/// Turns an exception into R's error or interrupt, once all C++ objects are gone.
template <class Work>
SEXP guarded(const Work& work) {
  BEGIN_RCPP
  return work();
  END_RCPP
}

/// A model is an empty raw vector with a pointer behind it. Unlike a bare pointer, it survives
/// saveRDS and the way back from a worker, as the text of its file.
R_altrep_class_t handle_class;

SEXP handle_of(Model model) {
  return R_new_altrep(handle_class, Rcpp::XPtr<Model>(new Model(std::move(model))), R_NilValue);
}

const Model& model_of(SEXP handle) {
  if (R_altrep_inherits(handle, handle_class) == FALSE) {
    oc::detail::fail("model", "it was saved in a format of R before version 3, and is lost");
  }
  return *Rcpp::XPtr<Model>(R_altrep_data1(handle));
}

void register_handles(DllInfo* library) {
  handle_class = R_make_altraw_class("model", "omicast", library);
  R_set_altrep_Length_method(handle_class, [](SEXP) -> R_xlen_t { return 0; });
  R_set_altvec_Dataptr_method(handle_class, [](SEXP, Rboolean) -> void* { return &handle_class; });
  R_set_altrep_Duplicate_method(handle_class, [](SEXP handle, Rboolean) {
    return R_new_altrep(handle_class, R_altrep_data1(handle), R_NilValue);
  });
  R_set_altrep_Serialized_state_method(handle_class, [](SEXP handle) {
    return guarded([&] { return texts_of({model_of(handle).text()}); });
  });
  R_set_altrep_Unserialize_method(handle_class, [](SEXP, SEXP state) {
    return guarded([&] { return handle_of(Model::parse(text_of(state))); });
  });
}

SEXP describe() {
  return guarded([] { return list_of(oc::wrap::describe(book())); });
}

SEXP outcomes(SEXP recipe) {
  return guarded([&] { return texts_of(book().outcomes(fields_of(recipe))); });
}

SEXP fit(SEXP recipe, SEXP x, SEXP y, SEXP labels, SEXP threads, SEXP seed) {
  return guarded([&] {
    return handle_of(interruptible(threads, seed, [&](const oc::Run& run) {
      return Model::fit(book(), fields_of(recipe), features_of(x), column_of(y), fields_of(labels),
                        run);
    }));
  });
}

SEXP call(SEXP options, SEXP x, SEXP y, SEXP threads, SEXP seed) {
  return guarded([&] {
    return list_of(interruptible(threads, seed, [&](const oc::Run& run) {
      return oc::wrap::call(book(), fields_of(options), features_of(x), column_of(y), run);
    }));
  });
}

SEXP load(SEXP path) {
  return guarded([&] { return handle_of(Model::load(text_of(path))); });
}

/// Asks a model for `what`, which may take an `argument`: matrices or a path.
SEXP ask(SEXP handle, SEXP what, SEXP argument) {
  return guarded([&]() -> SEXP {
    const Model& model = model_of(handle);
    const std::string question = text_of(what);
    if (question == "summary") return list_of(model.summary());
    if (question == "coefficients") return list_of(model.coefficients());
    if (question == "names") return texts_of(model.names());
    if (question == "score") return numbers_of(model.predict(features_of(argument)));
    if (question == "probability") return numbers_of(model.probabilities(features_of(argument)));
    if (question == "save") {
      model.save(text_of(argument));
      return R_NilValue;
    }
    const oc::Features x = model.transform(features_of(argument));
    Rcpp::NumericMatrix values =
        Rcpp::no_init(static_cast<int>(x.rows()), static_cast<int>(x.cols()));
    oc::wrap::copy_to(x, values.begin());
    if (x.features().has_names()) {
      values.attr("dimnames") = Rcpp::List::create(R_NilValue, texts_of(x.features().names()));
    }
    return values;
  });
}

template <class... Arguments>
R_CallMethodDef routine(const char* name, SEXP (*function)(Arguments...)) {
  return {name, reinterpret_cast<DL_FUNC>(reinterpret_cast<void (*)()>(function)),
          sizeof...(Arguments)};
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): R looks for this name
extern "C" attribute_visible void R_init_omicast(DllInfo* library) {
  static const std::array routines{routine("core_describe", describe),
                                   routine("core_outcomes", outcomes),
                                   routine("core_fit", fit),
                                   routine("core_call", call),
                                   routine("core_load", load),
                                   routine("core_ask", ask),
                                   R_CallMethodDef{}};
  R_registerRoutines(library, nullptr, routines.data(), nullptr, nullptr);
  R_useDynamicSymbols(library, FALSE);
  register_handles(library);
}
