//! Known answers, as a job and its response in JSON.

/// The jobs of one group must share a kernel. They alternate in the lanes, so two different ones
/// also show lanes that are mixed up.
pub const KNOWN_ANSWERS: &[&[(&str, &str)]] = &[
    // FIPS 180-4
    &[
        (
            r#"{"hash":{"algorithm":"sha256","message":"YWJj"}}"#,
            r#"{"digest":"ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0="}"#,
        ),
        (
            r#"{"hash":{"algorithm":"sha256","message":""}}"#,
            r#"{"digest":"47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU="}"#,
        ),
    ],
    // FIPS 180-4
    &[
        (
            r#"{"hash":{"algorithm":"sha512","message":"YWJj"}}"#,
            r#"{"digest":"3a81oZNherrMQXNJriBBMRLm+k6JqX6iCp7u5ktV05ohkpkqJ0/BqDa6PCOj/uu9RU1EI2Q86A4qmslPpUyknw=="}"#,
        ),
        (
            r#"{"hash":{"algorithm":"sha512","message":""}}"#,
            r#"{"digest":"z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxvUdBeoGlODJ6+SfaPg=="}"#,
        ),
    ],
    // RFC 7748, 6.1
    &[
        (
            r#"{"key_pair":{"algorithm":"x25519","private_key":"dwdtCnMYpX08FsFyUbJmRd9ML4frwJkqsXf7pR25LCo="}}"#,
            r#"{"public_key":"hSDwCYkwp1R0i33ctD73Wg2/Og0mOBr066SpjqqbTmo=","private_key":"dwdtCnMYpX08FsFyUbJmRd9ML4frwJkqsXf7pR25LCo="}"#,
        ),
        (
            r#"{"key_pair":{"algorithm":"x25519","private_key":"XasIfmJKikt54X+Lg4AO5m87sSkmGLb9HC+LJ/+I4Os="}}"#,
            r#"{"public_key":"3p7bfXt9wbTTW2HC7OQ1Nz+DQ8hbeGdNrfx+FG+IK08=","private_key":"XasIfmJKikt54X+Lg4AO5m87sSkmGLb9HC+LJ/+I4Os="}"#,
        ),
    ],
    // RFC 7748, 5.2 and 6.1
    &[
        (
            r#"{"exchange":{"algorithm":"x25519","private_key":"pUbja/BSfJ07FhVLgkZe3WIUTArB/FoYUGoiRLpEmsQ=","peer_public_key":"5ttoZ1gwMNs1lMGkJLFffHJmJOwmszU7EKkDptCrHEw="}}"#,
            r#"{"shared_secret":"w9pVN53pxpCOlOpN8o0ITzLszwNJHHH3VLQHVXeihVI="}"#,
        ),
        (
            r#"{"exchange":{"algorithm":"x25519","private_key":"dwdtCnMYpX08FsFyUbJmRd9ML4frwJkqsXf7pR25LCo=","peer_public_key":"3p7bfXt9wbTTW2HC7OQ1Nz+DQ8hbeGdNrfx+FG+IK08="}}"#,
            r#"{"shared_secret":"Sl2dW6TOLeFyjjv0gDUPJeB+IclH0Z4zdvCbPB4WF0I="}"#,
        ),
    ],
    // RFC 8032, 7.1
    &[
        (
            r#"{"sign":{"algorithm":"ed25519","private_key":"nWGxne/9WmC6hEr0kuwsxERJxWl7MmkZcDusAxyuf2A=","message":""}}"#,
            r#"{"signature":"5VZDAMNgrHKQhuLMgG6CioSHfx645dl02HPgZSJJAVVfuIIVkKM7rMYeOXAc+bRr0lv18FlbviRlUUFDjnoQCw=="}"#,
        ),
        (
            r#"{"sign":{"algorithm":"ed25519","private_key":"TM0Imyj/ltqdtsNG7BFOD1uKMZ81q6Yk2oz27U+4pvs=","message":"cg=="}}"#,
            r#"{"signature":"kqAJqfDUyrhyDoILX2QlQKKye1QWUD+Ps3YiI+vbadoIWsHkPhWZbkWPNhPQ8R2MOHsurrQwKu6wDSkWErsMAA=="}"#,
        ),
    ],
    // RFC 8032, 7.1, and the same with another message
    &[
        (
            r#"{"verify":{"algorithm":"ed25519","public_key":"PUAXw+hDiVqStwqnTRt+vJyYLM8uxJaMwM1V8Sr0Zgw=","message":"cg==","signature":"kqAJqfDUyrhyDoILX2QlQKKye1QWUD+Ps3YiI+vbadoIWsHkPhWZbkWPNhPQ8R2MOHsurrQwKu6wDSkWErsMAA=="}}"#,
            r#"{"valid":true}"#,
        ),
        (
            r#"{"verify":{"algorithm":"ed25519","public_key":"PUAXw+hDiVqStwqnTRt+vJyYLM8uxJaMwM1V8Sr0Zgw=","message":"cw==","signature":"kqAJqfDUyrhyDoILX2QlQKKye1QWUD+Ps3YiI+vbadoIWsHkPhWZbkWPNhPQ8R2MOHsurrQwKu6wDSkWErsMAA=="}}"#,
            r#"{"valid":false}"#,
        ),
    ],
    // RFC 9380, J.5.1
    &[
        (
            r#"{"hash_to_curve":{"suite":"edwards25519_XMD:SHA-512_ELL2_RO_","dst":"QUUX-V01-CS02-with-edwards25519_XMD:SHA-512_ELL2_RO_","message":""}}"#,
            r#"{"point":"IdwV4QJTeW3yOnaZyKOD6mJMzojFJDH2viILGlbIpgk="}"#,
        ),
        (
            r#"{"hash_to_curve":{"suite":"edwards25519_XMD:SHA-512_ELL2_RO_","dst":"QUUX-V01-CS02-with-edwards25519_XMD:SHA-512_ELL2_RO_","message":"YWJj"}}"#,
            r#"{"point":"MVWKJoh/I/uCGPFD5p1fCvLngxEwvVtDLvI4g7iVg5o="}"#,
        ),
    ],
    // RFC 7748, 5.2
    &[
        (
            r#"{"exchange":{"algorithm":"x448","private_key":"PSYv3fnsjohJUmb+oZo00oiCrO8EUQTQ0arhIXAKd5yYTCT4zdePv/RJQ+ujaPVLKSWaTxxgCtM=","peer_public_key":"BvzmQPo0h7/aX2zy1SY/iq2IM0y9B0N/Ag8I+YFNwDHdvcOMGcbaJYP6VCnblK2hiqen+074oIY="}}"#,
            r#"{"shared_secret":"zj5P+Vpg3GaX2h2x2F5q+995tQokEtdUbV8jn+FPuq3rRF/GagGwd52YIjlhER4hdmKC9z3Za28="}"#,
        ),
        (
            r#"{"exchange":{"algorithm":"x448","private_key":"ID1JRCi4OZNSZl3cpC+d6P72AJCODUYcsCH4xTg0Xdd8PkgG4l9G0zFcROCltDcSgt0sjVvjCV8=","peer_public_key":"D7zC+ZPNVtMwWwt9nlXUwaj7XbtS+Omh6bYgGxZdAViU5WxNNXC+5S/iBeKKeLkc373nHOjRV9s="}}"#,
            r#"{"shared_secret":"iEoCV2I5/3ovL2Oy22qf83BHrBNWjh4w/mPEp60bPuOlcA3zQyHWIHfmNjPFdcHJVFFOmdp8F50="}"#,
        ),
    ],
    // RFC 8032, 7.4
    &[
        (
            r#"{"sign":{"algorithm":"ed448","private_key":"bIKlYsuAjRDWMr6JyFE+v2ySnzTd+oyfY8mWDvbjSKNSjIo/zC8ETjmj/FuUSS+PAy51SaIAmPlb","message":""}}"#,
            r#"{"signature":"Uzo39rvkVyUfAjwNiPl2ri37UEqEPjTSB0/YI9QaWR8rIz8DT2KCgfL9eiLd1H14KMWb0KIb/TmA/w0gKNSxip32PgBsXRwtNFuSXY3AC0EEhS25msXHzdqFMKEToPTbthFJ8FpzYyaMcdlYCP8uZSYA"}"#,
        ),
        (
            r#"{"sign":{"algorithm":"ed448","private_key":"xOqwXTVwB8Yy89u0hImSTVUrCP4MNToNSh8ArNosRjr76mfF6NKHfF47w5emWZSe+AIelU4KEidO","message":"Aw=="}}"#,
            r#"{"signature":"Jrj5Fye9Yol68V5B60PDd++5xhDUjyM1ywvQCHgQ9DUlQbFDxLmBt+GPYt6MzfYz/BvwN6t813mAXg28wKrhy87hr7LgJ982vATc7L8VQzbBnwr34KZHKQXnmfGVPSoP8zSKshqkra/R0jREHPgHwDoA"}"#,
        ),
    ],
    // RFC 9497, A.1.1
    &[
        (
            r#"{"oprf_evaluate":{"algorithm":"oprf-ristretto255","private_key":"XrzqXuNwI8y5/C0gGfnXc3voVZGuhlL/qe8PTTcGOw4=","input":"AA=="}}"#,
            r#"{"output":"UndZw9k2byd9jGAgQY2Wuzk7oq+yD/kN8j+3cIJk4vOrkTXjvWmVWFHeSx+f6KCXM5Zxm3kSup7oqn0LXiS89g=="}"#,
        ),
        (
            r#"{"oprf_evaluate":{"algorithm":"oprf-ristretto255","private_key":"XrzqXuNwI8y5/C0gGfnXc3voVZGuhlL/qe8PTTcGOw4=","input":"WlpaWlpaWlpaWlpaWlpaWlo="}}"#,
            r#"{"output":"9KdMnFkklzdeeWqoN+kHsaBF00MGp0nbnzQiH351DLTypkE6a/b6Xhm6Y0jrZzk0pyKn7eLnYhMG0YlR588scw=="}"#,
        ),
    ],
    // RFC 9180, A.1.1
    &[(
        r#"{"hpke_open":{"algorithm":"hpke-x25519","private_key":"RhLFUCY/yK1YN13z9VeqxTHSaFCQPlWp8j8h2FNOisg=","enc":"N/2jVnvb1ijohmjDyNfpfR0SU7bU6m1EwVD3QfG/RDE=","info":"T2RlIG9uIGEgR3JlY2lhbiBVcm4=","aad":"Q291bnQtMA==","ciphertext":"+ThVi11y8aI4ELS+KrT4QzGswC/Je6vFOlKughijValth3Csg9B76ofhPFEq"}}"#,
        r#"{"plaintext":"QmVhdXR5IGlzIHRydXRoLCB0cnV0aCBiZWF1dHk=","exported":[]}"#,
    )],
    // RFC 6979, A.2.5
    &[
        (
            r#"{"sign":{"algorithm":"ecdsa-p256","private_key":"ya+p2EW6dRZrXCFXZ7HWk05Qw9s26JsSe4piKxIPZyE=","message":"c2FtcGxl","format":"raw"}}"#,
            r#"{"signature":"79SLKqy2qP0RQN2c1F6B1p0sh3tWqvmRw00OqE6vNxb3yxyULWV8QdQ2x6G24p9l8+kA27mv9AZNxKsvhDrNqA=="}"#,
        ),
        (
            r#"{"sign":{"algorithm":"ecdsa-p256","private_key":"ya+p2EW6dRZrXCFXZ7HWk05Qw9s26JsSe4piKxIPZyE=","message":"dGVzdA==","format":"raw"}}"#,
            r#"{"signature":"8auwI1GDUc1x2IFWex6mY+0+/PbFEys1TyjTsLfTg2cBn0ETdCorFL0lkmtJxkkVXyZ+YNOBS0wMyEJQ5G8Agw=="}"#,
        ),
    ],
    // RFC 6979, A.2.5
    &[
        (
            r#"{"verify":{"algorithm":"ecdsa-p256","public_key":"A2D+1LolWp0xyWHrdMY1bWjASbiSO2H6bOZpYi5g8p+2","message":"c2FtcGxl","signature":"79SLKqy2qP0RQN2c1F6B1p0sh3tWqvmRw00OqE6vNxb3yxyULWV8QdQ2x6G24p9l8+kA27mv9AZNxKsvhDrNqA==","format":"raw"}}"#,
            r#"{"valid":true}"#,
        ),
        (
            r#"{"verify":{"algorithm":"ecdsa-p256","public_key":"A2D+1LolWp0xyWHrdMY1bWjASbiSO2H6bOZpYi5g8p+2","message":"","signature":"79SLKqy2qP0RQN2c1F6B1p0sh3tWqvmRw00OqE6vNxb3yxyULWV8QdQ2x6G24p9l8+kA27mv9AZNxKsvhDrNqA==","format":"raw"}}"#,
            r#"{"valid":false}"#,
        ),
    ],
    // RFC 6979, A.2.6
    &[(
        r#"{"sign":{"algorithm":"ecdsa-p384","private_key":"a509rS4bjBwFsZh1tmWfTeI8O2Z78pe6mqR3QHhxN9iW1XJOTHCoJfhyyepg0u31","message":"c2FtcGxl","format":"raw"}}"#,
        r#"{"signature":"lO27kqXsuKrUc25WxpGRaz+IFAZmzp+nPWTE6pWtEzyBpkgVLkSs+W423R6A+r5Gme9K6xXxeM6h/kDbJgMTjxMOdAoZYkUmIDtjUdCjqU+jKcFFeG5nnnuCxxo4YorI"}"#,
    )],
    // RFC 6979, A.2.6
    &[(
        r#"{"verify":{"algorithm":"ecdsa-p384","public_key":"Auw6TkFbThmkVoYYAp9Cf6XamovErpLgLgaq5ShrMAxk3vjw6pBVhmBkolRRVIC8Ew==","message":"c2FtcGxl","signature":"lO27kqXsuKrUc25WxpGRaz+IFAZmzp+nPWTE6pWtEzyBpkgVLkSs+W423R6A+r5Gme9K6xXxeM6h/kDbJgMTjxMOdAoZYkUmIDtjUdCjqU+jKcFFeG5nnnuCxxo4YorI","format":"raw"}}"#,
        r#"{"valid":true}"#,
    )],
    // RFC 6979, A.2.7
    &[(
        r#"{"sign":{"algorithm":"ecdsa-p521","private_key":"APrQbapiujsl0vtAEz2nVyBd5n9bsAGP7oyG4baMfnXKqJbrMvH0fHCFWDam0W/MFGb22PvsZ9uJ7AwIsOmWuDU4","message":"c2FtcGxl","format":"raw"}}"#,
        r#"{"signature":"AMMo+vy9ed13hQNwxGMl2YfLUlVp+2PF07xTlQ5tTF8XTiWh7pAXtdRQYGrdFStTSTHX1OhFXMkfmxW/Bew243f6AGF8znz1BkgGxGf2eNO0CA1vHMUK8myiCUFzCCgbaK8oJiPqpj5bXAcj2LjDf/B3exog+Myx3MxDmX8e4ORNpKZ6"}"#,
    )],
    // RFC 6979, A.2.7
    &[(
        r#"{"verify":{"algorithm":"ecdsa-p521","public_key":"AwGJRVDQeFky4A6qI7aU8hP4wxIfhtyXoE5acWfbTlvNNxEj1G5F22tdU3Cn8g+2MxVdOP+hbSvXYdysR0uaL1AjpA==","message":"c2FtcGxl","signature":"AMMo+vy9ed13hQNwxGMl2YfLUlVp+2PF07xTlQ5tTF8XTiWh7pAXtdRQYGrdFStTSTHX1OhFXMkfmxW/Bew243f6AGF8znz1BkgGxGf2eNO0CA1vHMUK8myiCUFzCCgbaK8oJiPqpj5bXAcj2LjDf/B3exog+Myx3MxDmX8e4ORNpKZ6","format":"raw"}}"#,
        r#"{"valid":true}"#,
    )],
    // RFC 9180, DHKEM(P-256)
    &[(
        r#"{"hpke_decap":{"algorithm":"hpke-p256","private_key":"Q42LzvM7ieDprl6wlXw1PCWpRYSw3VnJkTcqdbQ8tmE=","enc":"BDBdNVY1J7zgN3c9eaE96r7Q6OfN5h7s7kA0lpWeieTQynAXJmltFIUTfMtTQbPBx6rukKSgJElyXnRLEZO1O18="}}"#,
        r#"{"shared_secret":"Lng62Gob6uA7V0ng8/XpuxnLfrOC8vst1kyZ8VrgZhs="}"#,
    )],
    // RFC 9380, J.1.1
    &[
        (
            r#"{"hash_to_curve":{"suite":"P256_XMD:SHA-256_SSWU_RO_","dst":"QUUX-V01-CS02-with-P256_XMD:SHA-256_SSWU_RO_","message":""}}"#,
            r#"{"point":"AywVIwsm28b8mjcFEVjJW3llbhehqSCxE5TKkcRCR9Pk"}"#,
        ),
        (
            r#"{"hash_to_curve":{"suite":"P256_XMD:SHA-256_SSWU_RO_","dst":"QUUX-V01-CS02-with-P256_XMD:SHA-256_SSWU_RO_","message":"YWJj"}}"#,
            r#"{"point":"Agu4uHSFVRqkPtVPAJIwRQtJL+rV8cyRZYd12sSjOIoP"}"#,
        ),
    ],
    // qDSA has no published answer that starts from a seed: these are from a model on big integers.
    &[
        (
            r#"{"sign":{"algorithm":"qdsa25519","private_key":"AQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQE=","message":""}}"#,
            r#"{"signature":"2k/IvATMP6Z8H1LMj5ldltDBrRcFWwnso+T8GzN1b1m8N9c3mdxxLo6Brw4F348NVCAC6h/RSh6v1zbjsNzoBQ=="}"#,
        ),
        (
            r#"{"sign":{"algorithm":"qdsa25519","private_key":"AgICAgICAgICAgICAgICAgICAgICAgICAgICAgICAgI=","message":"YWJj"}}"#,
            r#"{"signature":"t7LyBv6f1P5yQ0n8MyJVYL6j7b8DjXSEL58OLoxtGhSCC0XbRoITW2kUopNfQd/qFIyjtU8mN+QVu6CNnlZ4Ag=="}"#,
        ),
    ],
    // The last signature with -s, and with another message
    &[
        (
            r#"{"verify":{"algorithm":"qdsa25519","public_key":"EqJK/x9WnSREJJrNjxtieRNp0XUCQgEIrHIdTxD/tCI=","message":"YWJj","signature":"t7LyBv6f1P5yQ0n8MyJVYL6j7b8DjXSEL58OLoxtGhRryLCB0+D+/GyIVQ9/uP8p63NcSrDZyBvqRF9yYamHDQ=="}}"#,
            r#"{"valid":true}"#,
        ),
        (
            r#"{"verify":{"algorithm":"qdsa25519","public_key":"EqJK/x9WnSREJJrNjxtieRNp0XUCQgEIrHIdTxD/tCI=","message":"","signature":"t7LyBv6f1P5yQ0n8MyJVYL6j7b8DjXSEL58OLoxtGhSCC0XbRoITW2kUopNfQd/qFIyjtU8mN+QVu6CNnlZ4Ag=="}}"#,
            r#"{"valid":false}"#,
        ),
    ],
    // The same with s, and with -s
    &[
        (
            r#"{"verify":{"algorithm":"qdsa25519-strict","public_key":"EqJK/x9WnSREJJrNjxtieRNp0XUCQgEIrHIdTxD/tCI=","message":"YWJj","signature":"t7LyBv6f1P5yQ0n8MyJVYL6j7b8DjXSEL58OLoxtGhSCC0XbRoITW2kUopNfQd/qFIyjtU8mN+QVu6CNnlZ4Ag=="}}"#,
            r#"{"valid":true}"#,
        ),
        (
            r#"{"verify":{"algorithm":"qdsa25519-strict","public_key":"EqJK/x9WnSREJJrNjxtieRNp0XUCQgEIrHIdTxD/tCI=","message":"YWJj","signature":"t7LyBv6f1P5yQ0n8MyJVYL6j7b8DjXSEL58OLoxtGhRryLCB0+D+/GyIVQ9/uP8p63NcSrDZyBvqRF9yYamHDQ=="}}"#,
            r#"{"valid":false}"#,
        ),
    ],
    // RFC 9380, J.1.1: u[0] and u[1], and P
    &[
        (
            r#"{"point_decode":{"curve":"p256","encoding":"elligator-squared","representative":"AAAAAAAAAAAAAAAAAAAAAK1TQsZqbdD/CA3x2g6hwEuW4DMN2JQGRl7roRWCUVAJAAAAAAAAAAAAAAAAAAAAAIwPHUMgS9b26nCugBMHChUYtDhzvNhQqvoKniIOLupa"}}"#,
            r#"{"point":"BCwVIwsm28b8mjcFEVjJW3llbhehqSCxE5TKkcRCR9Pkinp0mFzFx3bN/ksfGYhJcEU5EunTFSjAYL6atcQ+hBU="}"#,
        ),
        (
            r#"{"point_decode":{"curve":"p256","encoding":"elligator-squared","representative":"AAAAAAAAAAAAAAAAAAAAAK/kfy6isQRlzCasQDGU37aLf17oZc2mHp8+B6U3IgrxAAAAAAAAAAAAAAAAAAAAADeaJ4M7C/5ve9ygjh6Dx2C/mjOKszVUJwTtzWnOnkbg"}}"#,
            r#"{"point":"BAu4uHSFVRqkPtVPAJIwRQtJL+rV8cyRZYd12sSjOIoPXEGz0HMaJ6exS8C/DM3tLYdR+DSTQEyEqI5x/9QkIS4="}"#,
        ),
    ],
    // RFC 9380, J.4.2: the lesser of u[0] and its negative, and Q
    &[
        (
            r#"{"point_decode":{"curve":"curve25519","encoding":"elligator2","representative":"IGyvpCu3frjlVo6BDRmqkT3Yy59Z/cet1/zgm9R2ch8="}}"#,
            r#"{"point":"W+bBIWdWj3KFEuvSu8y5YGjqkswPwfOXPXZe2iJSElE="}"#,
        ),
        (
            r#"{"point_decode":{"curve":"curve25519","encoding":"elligator2","representative":"SHI1QWXiwikuKMv93K9QnnoZtPpyM80NWBVAa9tNCjk="}}"#,
            r#"{"point":"624+f+8hqVz33PjvJ9ncoLWbxBicBq8rucywjODRVn0="}"#,
        ),
    ],
    // GLS254 has no published answers: these three groups are from a model in affine coordinates.
    &[
        (
            r#"{"key_pair":{"algorithm":"ecdh-gls254","private_key":"ETQLnP+zepicpUTmu3gKLHiQHT+zNzh2hRGjBhevoB0="}}"#,
            r#"{"public_key":"LCkJGziRk2XSLRFgvNWHe7/QZqCmkHgYkuvXfw1NMCs=","private_key":"ETQLnP+zepicpUTmu3gKLHiQHT+zNzh2hRGjBhevoB0="}"#,
        ),
        (
            r#"{"key_pair":{"algorithm":"ecdh-gls254","private_key":"EfUSLzRFVMU73i67jNK349FgCtYxw4Wl18ziPHeFRZo="}}"#,
            r#"{"public_key":"jq3NkgYLVoTEUYZWn5xrJDG8DoJbwuGeovUQbnO+19k=","private_key":"EfUSLzRFVMU73i67jNK349FgCtYxw4Wl18ziPHeFRZo="}"#,
        ),
    ],
    &[
        (
            r#"{"exchange":{"algorithm":"ecdh-gls254","private_key":"ETQLnP+zepicpUTmu3gKLHiQHT+zNzh2hRGjBhevoB0=","peer_public_key":"jq3NkgYLVoTEUYZWn5xrJDG8DoJbwuGeovUQbnO+19k="}}"#,
            r#"{"shared_secret":"KGdKCIf5+L35YYKSA+yPRMvkB0W5gZm1qe9N9SGjhz8="}"#,
        ),
        (
            r#"{"exchange":{"algorithm":"ecdh-gls254","private_key":"EfUSLzRFVMU73i67jNK349FgCtYxw4Wl18ziPHeFRZo=","peer_public_key":"FnPhInMl90cMM6mmjEVHemkmDsjZ/obydCrQB883vlM="}}"#,
            r#"{"shared_secret":"NqoppPstSi/gsw6E1St0G7UvLXOoTK+Yr5gAhPckZGo="}"#,
        ),
    ],
    &[
        (
            r#"{"point_decode":{"curve":"gls254","encoding":"elligator-squared","representative":"uCRNAomB1pOve0Vq+O+kytY9KC4Z/xSULCRuUNk1HSJwSoAqccNYC2Nw3kzrKTwySoQjNCVX1OXDhDjw42kQ7g=="}}"#,
            r#"{"point":"xOSdUsJDv/zC6WopMjf0Wk3XUwScR+X2wrbED7YmdZs="}"#,
        ),
        (
            r#"{"point_decode":{"curve":"gls254","encoding":"elligator-squared","representative":"e1S2aDbB+90T0kQdnhQ03GLKZ3+2j1/makZLqt7NvQBXb41rWsO8yAhEt9ULHMZgNES758/Pj8CqHuPGNtnjOQ=="}}"#,
            r#"{"point":"f1Zyjixa0yO6VhUgOGZzZbH3nnH9tn3gjXGSVLpcWKs="}"#,
        ),
    ],
];
