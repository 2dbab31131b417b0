//! aws-lc's multiplication, which takes under half of RustCrypto's time in the long runs.

use std::ptr::{null, null_mut};

use aws_lc_sys as c;

/// `key` times a SEC 1 point, or else the generator, uncompressed. The key's length names the curve.
pub fn multiply(key: &[u8], point: Option<&[u8]>) -> Vec<u8> {
    let group = match key.len() {
        32 => c::EC_group_p256,
        48 => c::EC_group_p384,
        66 => c::EC_group_p521,
        len => panic!("no curve has keys of {len} bytes"),
    };
    let form = c::point_conversion_form_t::POINT_CONVERSION_UNCOMPRESSED;
    let mut product = vec![0; 1 + 2 * key.len()];
    let (out, room, no_context) = (product.as_mut_ptr(), product.len(), null_mut());
    // SAFETY: each buffer goes with its length, and the objects are checked, then freed once.
    unsafe {
        let group = group();
        let scalar = c::BN_bin2bn(key.as_ptr(), key.len(), null_mut());
        let [input, output] = [(); 2].map(|()| c::EC_POINT_new(group));
        assert!(!scalar.is_null() && !input.is_null() && !output.is_null());
        let done = match point {
            None => c::EC_POINT_mul(group, output, scalar, null(), null(), no_context),
            Some(bytes) => {
                let (start, len) = (bytes.as_ptr(), bytes.len());
                assert_eq!(
                    c::EC_POINT_oct2point(group, input, start, len, no_context),
                    1
                );
                c::EC_POINT_mul(group, output, null(), input, scalar, no_context)
            }
        };
        assert_eq!(done, 1);
        assert_eq!(
            c::EC_POINT_point2oct(group, output, form, out, room, no_context),
            room
        );
        c::EC_POINT_free(input);
        c::EC_POINT_free(output);
        c::BN_free(scalar);
    }
    product
}
