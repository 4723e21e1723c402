#include "wire/certificate.hpp"

#include <gtest/gtest.h>
#include <openssl/evp.h>
#include <openssl/x509v3.h>

#include "wire/crypto.hpp"

namespace casemate::wire {
namespace {

using testing::IsSubstring;

// An ECDSA key and its certificate, as a maker of hardware would issue them.
class Party {
 public:
  Party(const std::string& name, bool authority, const Party* issuer = nullptr,
        const char* curve = "P-384", long days_left = 1)
      : key_(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", curve), EVP_PKEY_free),
        x509_(X509_new(), X509_free) {
    if (issuer == nullptr) issuer = this;
    X509* x509 = x509_.get();
    X509_set_version(x509, X509_VERSION_3);
    X509_set_pubkey(x509, key_.get());
    X509_time_adj_ex(X509_getm_notBefore(x509), -7, 0, nullptr);
    X509_gmtime_adj(X509_getm_notAfter(x509), days_left * 86400);
    X509_NAME_add_entry_by_txt(X509_get_subject_name(x509), "CN", MBSTRING_ASC, View(name).data(),
                               -1, -1, 0);
    X509_set_issuer_name(x509, X509_get_subject_name(issuer->x509_.get()));
    BASIC_CONSTRAINTS constraints{authority ? 0xff : 0, nullptr};
    X509_add1_ext_i2d(x509, NID_basic_constraints, &constraints, 1, 0);
    EXPECT_GT(X509_sign(x509, issuer->key_.get(), EVP_sha384()), 0);
  }

  [[nodiscard]] Certificate certificate() const {
    Buffer der(i2d_X509(x509_.get(), nullptr));
    std::uint8_t* next = der.data();
    i2d_X509(x509_.get(), &next);
    return Certificate::from_der(der).value();  // NOLINT(bugprone-unchecked-optional-access)
  }

  [[nodiscard]] Buffer sign(View message) const {
    const std::shared_ptr<EVP_MD_CTX> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    Buffer signature(EVP_PKEY_get_size(key_.get()));
    std::size_t size = signature.size();
    EVP_DigestSignInit(context.get(), nullptr, EVP_sha384(), nullptr, key_.get());
    EVP_DigestSign(context.get(), signature.data(), &size, message.data(), message.size());
    signature.resize(size);
    return signature;
  }

 private:
  std::shared_ptr<EVP_PKEY> key_;
  std::shared_ptr<X509> x509_;
};

std::string chain_error(const Party& leaf, const Party& endorsement, const Party& root) {
  return leaf.certificate().chain_error(endorsement.certificate(), root.certificate()).value_or("");
}

struct Maker : testing::Test {
  Party root{"maker", true};
  Party endorsement{"device", true, &root};
  Party attestation{"boot", false, &endorsement};
};

TEST_F(Maker, ChainLeadsToTheRootOrToOneDevice) {
  EXPECT_EQ(chain_error(attestation, endorsement, root), "");
  EXPECT_EQ(chain_error(attestation, endorsement, endorsement), "");
  EXPECT_NE(chain_error(attestation, endorsement, Party("maker", true)), "");
  EXPECT_NE(chain_error(attestation, endorsement, Party("device", true, &root)), "");
}

TEST_F(Maker, OtherCertificatesAreNoAttestationKeys) {
  const Party website("website", false, &root);
  EXPECT_PRED_FORMAT2(IsSubstring, "did not issue", chain_error(website, endorsement, root));
  EXPECT_NE(chain_error(Party("boot", false, &website), website, root), "");
  EXPECT_PRED_FORMAT2(IsSubstring, "authority", chain_error(endorsement, root, root));
  EXPECT_PRED_FORMAT2(
      IsSubstring, "expired",
      chain_error(Party("old", false, &endorsement, "P-384", -1), endorsement, root));
}

TEST_F(Maker, SignaturesVerifyOnP384Only) {
  const Buffer message(10, 1);
  EXPECT_TRUE(attestation.certificate().verifies(message, attestation.sign(message)));
  EXPECT_FALSE(attestation.certificate().verifies(Buffer(10, 2), attestation.sign(message)));
  const Party other("boot", false, &endorsement, "P-256");
  EXPECT_FALSE(other.certificate().verifies(message, other.sign(message)));
}

TEST(SigningKey, CertifiesAKeyWhoseSignaturesVerify) {
  const SigningKey endorsement(random_secret());
  const SigningKey attestation(random_secret());
  const Certificate root = endorsement.certify_self("root");
  const Certificate leaf = endorsement.certify(attestation, "leaf", root);
  const Buffer message(10, 1);
  EXPECT_EQ(leaf.chain_error(root, root), std::nullopt);
  EXPECT_TRUE(leaf.verifies(message, attestation.sign(message)));
  EXPECT_FALSE(leaf.verifies(message, endorsement.sign(message)));
  EXPECT_FALSE(leaf.verifies(message, {}));
}

TEST(Certificate, ReadsEditedPemAndOnlyExactDer) {
  const Certificate root = SigningKey(random_secret()).certify_self("root");
  std::string edited = "\xEF\xBB\xBF";
  for (const char letter : root.pem() + "\n")
    edited += letter == '\n' ? "\r\n" : std::string{letter};
  const std::optional<Certificate> read = Certificate::from_pem(edited);
  EXPECT_TRUE(read && read->der() == root.der());
  EXPECT_FALSE(Certificate::from_pem("not a certificate"));
  EXPECT_FALSE(Certificate::from_pem(""));
  EXPECT_FALSE(Certificate::from_der(concat({root.der(), Buffer(1)})));
  EXPECT_FALSE(Certificate::from_der({}));
}

}  // namespace
}  // namespace casemate::wire
