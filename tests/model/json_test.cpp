#include "gpucheck/model/json.hpp"

#include "support/catch.hpp"

using namespace gpucheck;

TEST_CASE("an enum is a string in JSON, in every translation unit", "[model]") {
  CHECK(Json(Api("cuda")) == "cuda");
  CHECK(Json(Outcome::wrong_result) == "wrong_result");
  CHECK(Json("cuda").get<Api>() == Api("cuda"));
}
