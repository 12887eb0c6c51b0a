// Turns Python's values into the library's and back. It knows no method.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <omicast/core/allowed_threads.hpp>
#include <omicast/wrap/functions.hpp>
#include <omicast/wrap/model.hpp>

namespace {

namespace nb = nanobind;
namespace oc = omicast;
using oc::Fields;
using oc::wrap::Model;
using Table = nb::ndarray<nb::ro, nb::ndim<2>, nb::device::cpu>;
using Numbers = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

const oc::RecipeBook& book() {
  static const oc::RecipeBook recipes = oc::library_recipes();
  return recipes;
}

/// Values are numbers, texts and dicts, alone or in lists.
Fields fields_of(const nb::dict& given) {
  Fields fields;
  for (const auto [name, value] : given) {
    Fields::Field field{.name = nb::cast<std::string>(name),
                        .is_list = nb::isinstance<nb::list>(value)};
    for (const nb::handle item : field.is_list ? nb::tuple(value) : nb::make_tuple(value)) {
      if (nb::isinstance<nb::dict>(item)) {
        field.kind = Fields::Kind::part;
        field.parts.push_back(fields_of(nb::borrow<nb::dict>(item)));
      } else if (nb::isinstance<nb::str>(item)) {
        field.kind = Fields::Kind::text;
        field.texts.push_back(nb::cast<std::string>(item));
      } else if (!nb::try_cast(item, field.numbers.emplace_back())) {
        oc::detail::fail(field.name, "it cannot be ", nb::repr(item).c_str());
      }
    }
    if (std::ranges::count(
            std::array{field.numbers.empty(), field.texts.empty(), field.parts.empty()}, false) >
        1) {
      oc::detail::fail(field.name, "its values are of several kinds");
    }
    fields.add(std::move(field));
  }
  return fields;
}

/// An array that owns `values`.
template <class Values>
nb::object array_of(Values values, std::initializer_list<std::size_t> shape) {
  auto* owned = new Values(std::move(values));
  const nb::capsule owner(owned, [](void* held) noexcept { delete static_cast<Values*>(held); });
  return nb::ndarray<nb::numpy, std::decay_t<decltype(*owned->data())>, nb::f_contig>(owned->data(),
                                                                                      shape, owner)
      .cast();
}

template <class Values>
nb::object array_of(Values values) {
  const auto size = static_cast<std::size_t>(values.size());
  return array_of(std::move(values), {size});
}

nb::dict dict_of(const Fields& fields) {
  nb::dict result;
  for (const Fields::Field& field : fields.all()) {
    nb::object value;
    if (field.kind == Fields::Kind::text) {
      value = nb::cast(field.texts);
    } else if (field.kind == Fields::Kind::part) {
      nb::list parts;
      for (const Fields& part : field.parts) parts.append(dict_of(part));
      value = parts;
    } else if (field.name == "columns" || field.name == "labels") {
      value = array_of(oc::Indices(field.numbers.begin(), field.numbers.end()));
    } else {
      value = field.is_list ? array_of(field.numbers) : nb::cast(field.numbers);
    }
    result[field.name.c_str()] = field.is_list ? value : nb::object(value[0]);
  }
  return result;
}

oc::Vector vector_of(const Numbers& values) {
  return Eigen::Map<const oc::Vector>(values.data(), static_cast<oc::Index>(values.size()));
}

/// Features that keep their array alive.
struct Matrix {
  Table array;
  oc::Features x;

  Matrix(Table values, oc::Names features, std::vector<int> blocks) : array(std::move(values)) {
    const auto view = [&](const auto* data) {
      return oc::wrap::view_of(data, static_cast<oc::Index>(array.shape(0)),
                               static_cast<oc::Index>(array.shape(1)), array.stride(0),
                               array.stride(1), std::move(features));
    };
    if (array.dtype() == nb::dtype<float>()) {
      x = view(static_cast<const float*>(array.data()));
    } else if (array.dtype() == nb::dtype<double>()) {
      x = view(static_cast<const double*>(array.data()));
    } else {
      throw nb::type_error("the values must be float32 or float64");
    }
    if (!blocks.empty()) x = x.with_blocks(std::move(blocks));
  }
};

/// Runs `work` without the GIL. What a signal's handler raises, such as KeyboardInterrupt, stops
/// it.
template <class Work>
auto released(double threads, double seed, const Work& work) {
  const oc::Run run = oc::wrap::host_run(threads, seed, [] {
    const nb::gil_scoped_acquire lock;
    return PyErr_CheckSignals() != 0;
  });
  try {
    const nb::gil_scoped_release unlocked;
    return work(run);
  } catch (...) {
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    throw;
  }
}

nb::tuple transformed(const Model& model, const Matrix& x) {
  auto [values, names] = released(1, 0, [&](const oc::Run& run) {
    const oc::Features result = model.transform(x.x);
    oc::Matrix copy(result.rows(), result.cols());
    oc::wrap::copy_to(result, copy.data(), run);
    return std::pair(std::move(copy),
                     result.features().has_names() ? result.features().names() : oc::Names());
  });
  const auto rows = static_cast<std::size_t>(values.rows());
  const auto columns = static_cast<std::size_t>(values.cols());
  return nb::make_tuple(array_of(std::move(values), {rows, columns}), names);
}

}  // namespace

NB_MODULE(_core, module) {
  using oc::wrap::Column;
  const auto unlocked = nb::call_guard<nb::gil_scoped_release>();

  nb::class_<Matrix>(module, "Matrix").def(nb::init<Table, oc::Names, std::vector<int>>());
  nb::class_<Column>(module, "Outcome")
      .def("__init__", [](Column* self, const std::string& kind, const Numbers& values,
                          const Numbers& events, const Numbers& groups) {
        new (self) Column{kind, vector_of(values), vector_of(events), vector_of(groups)};
      });

  const auto scores = [](oc::Vector (Model::*member)(const oc::Features&) const) {
    return [member](const Model& model, const Matrix& x) {
      return array_of(released(1, 0, [&](const oc::Run&) { return (model.*member)(x.x); }));
    };
  };
  nb::class_<Model>(module, "Model")
      .def_static("load", &Model::load, unlocked)
      .def("save", &Model::save, unlocked)
      .def("predict", scores(&Model::predict))
      .def("probabilities", scores(&Model::probabilities))
      .def("transform", &transformed)
      .def("names", &Model::names)
      .def("summary", [](const Model& model) { return dict_of(model.summary()); })
      .def("coefficients", [](const Model& model) { return dict_of(model.coefficients()); })
      .def("__getstate__", &Model::text)
      .def("__setstate__",
           [](Model* self, const std::string& text) { new (self) Model(Model::parse(text)); });

  module.def("fit", [](const nb::dict& recipe, const Matrix& x, const Column& y,
                       const nb::dict& labels, double threads, double seed) {
    const Fields own = fields_of(recipe);
    const Fields kept = fields_of(labels);
    return released(threads, seed,
                    [&](const oc::Run& run) { return Model::fit(book(), own, x.x, y, kept, run); });
  });
  module.def("call", [](const nb::dict& options, const Matrix& x, const Column& y, double threads,
                        double seed) {
    const Fields own = fields_of(options);
    return dict_of(released(threads, seed, [&](const oc::Run& run) {
      return oc::wrap::call(book(), own, x.x, y, run);
    }));
  });
  module.def("describe", [] { return dict_of(oc::wrap::describe(book())); });
  module.def("outcomes", [](const nb::dict& recipe) { return book().outcomes(fields_of(recipe)); });
  module.def("allowed_threads", &oc::allowed_threads);
}
