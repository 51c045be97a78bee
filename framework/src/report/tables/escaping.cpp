#include "report/tables/escaping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <sstream>

#include "base/text.hpp"

namespace gpclab {
namespace {

std::string escaped(std::string_view text,
                    std::initializer_list<std::pair<std::string_view, std::string_view>> escapes) {
  const std::string source = printable(text);
  std::string result;
  for (std::string_view rest = source; !rest.empty();) {
    const auto* const escape = std::ranges::find_if(escapes, [&](const auto& each) {
      return rest.front() == each.first.front() && rest.starts_with(each.first);
    });
    result += escape != escapes.end() ? escape->second : rest.substr(0, 1);
    rest.remove_prefix(escape != escapes.end() ? escape->first.size() : 1);
  }
  return result;
}

}  // namespace

std::string html_text(std::string_view text) {
  return escaped(text,
                 {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

// Brackets and stars would be read as arguments of the \\ before them, and quotes and dashes would
// join into ligatures.
std::string latex_text(std::string_view text) {
  std::string latex = escaped(text, {{"\\", R"(\textbackslash{})"},
                                     {"{", R"(\{)"},
                                     {"}", R"(\})"},
                                     {"$", R"(\$)"},
                                     {"&", R"(\&)"},
                                     {"#", R"(\#)"},
                                     {"%", R"(\%)"},
                                     {"_", R"(\_)"},
                                     {"^", R"(\textasciicircum{})"},
                                     {"~", R"(\textasciitilde{})"},
                                     {"<", R"(\textless{})"},
                                     {">", R"(\textgreater{})"},
                                     {"|", R"(\textbar{})"},
                                     {"`", R"(\textasciigrave{})"},
                                     {"'", R"(\textquotesingle{})"},
                                     {"\"", R"(\texttt{\char34})"},
                                     {"[", "{[}"},
                                     {"]", "{]}"},
                                     {"*", "{*}"},
                                     {"--", "-{}-{}"}});
  // pdfLaTeX knows these only as mathematics.
  std::istringstream signs(
      "± pm ≤ leq ≥ geq ≈ approx ≠ neq ∞ infty ℓ ell α alpha β beta γ gamma δ delta ε varepsilon ζ "
      "zeta η eta θ theta ι iota κ kappa λ lambda μ mu ν nu ξ xi π pi ρ rho σ sigma τ tau υ "
      "upsilon φ phi χ chi ψ psi ω omega Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Φ Phi "
      "Ψ Psi Ω Omega");
  for (std::string sign, name; signs >> sign >> name;) {
    for (std::size_t at = 0; (at = latex.find(sign, at)) != std::string::npos;) {
      latex.replace(at, sign.size(), fmt::format("$\\{}$", name));
    }
  }
  return latex;
}

std::string markdown_text(std::string_view text) {
  std::string result;
  for (const char letter : printable(text)) {
    result.append(std::string_view("\\`*_[]<>|&~$").find(letter) != std::string_view::npos ? "\\"
                                                                                           : "") +=
        letter;
  }
  return result;
}

}  // namespace gpclab
