//! Whether a scalar and a point of P-521 are a pair. Envoy takes the curve, but ring lacks it.
//!
//! This is not constant-time. It runs when a Secret is translated, never for a peer.

use x509_parser::num_bigint::BigInt;
use x509_parser::num_bigint::Sign::Plus;

const BASE_X: &[u8] = b"00c6858e06b70404e9cd9e3ecb662395b4429c648139053fb521f828af606b4d3d\
    baa14b5e77efe75928fe1dc127a2ffa8de3348b3c1856a429bf97e7e31c2e5bd66";
const BASE_Y: &[u8] = b"011839296a789a3bc0045c8a5fb42c7d1bd998f54449579b446817afbd17273e66\
    2c97ee72995ef42640c550b9013fad0761353c7086a272c24088be94769fd16650";
const ORDER: &[u8] = b"01ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff\
    fa51868783bf2f966b7fcc0148f709a5d03bb5c9b8899c47aebb6fb71e91386409";

/// `(x, y, z)` stands for the point `(x / z², y / z³)`.
type Jacobian = [BigInt; 3];

pub fn is_pair(scalar: &[u8], point: &[u8]) -> bool {
    let [x, y, order] =
        [BASE_X, BASE_Y, ORDER].map(|hex| BigInt::parse_bytes(hex, 16).unwrap_or_default());
    let scalar = BigInt::from_bytes_be(Plus, scalar);
    if point.len() != 133 || scalar == BigInt::ZERO || scalar >= order {
        return false;
    }
    let p = (BigInt::from(1) << 521u32) - 1;
    // Below the order, no step meets the point at infinity or adds a point to itself.
    let mut sum = [x.clone(), y.clone(), 1.into()];
    for bit in (0..scalar.bits() - 1).rev() {
        sum = double(&sum, &p);
        if scalar.bit(bit) {
            sum = add(&sum, &x, &y, &p);
        }
    }
    let [x, y, z] = sum;
    let agrees = |claimed: &[u8], scaled: BigInt, power: u32| {
        let claimed = BigInt::from_bytes_be(Plus, claimed);
        claimed < p && (claimed * z.pow(power) - scaled) % &p == BigInt::ZERO
    };
    agrees(&point[1..67], x, 2) && agrees(&point[67..], y, 3)
}

fn double([x, y, z]: &Jacobian, p: &BigInt) -> Jacobian {
    let (yy, zz) = (y * y % p, z * z % p);
    let s: BigInt = x * &yy * 4 % p;
    let slope: BigInt = (x - &zz) * (x + &zz) * 3 % p;
    let new_x: BigInt = (&slope * &slope - &s * 2) % p;
    let new_y = (slope * (s - &new_x) - &yy * &yy * 8) % p;
    [new_x, new_y, y * z * 2 % p]
}

fn add([x, y, z]: &Jacobian, other_x: &BigInt, other_y: &BigInt, p: &BigInt) -> Jacobian {
    let zz = z * z % p;
    let run = (other_x * &zz - x) % p;
    let rise = (other_y * zz * z - y) % p;
    let run_squared = &run * &run % p;
    let (run_cubed, v) = (&run_squared * &run % p, x * run_squared % p);
    let new_x: BigInt = (&rise * &rise - &run_cubed - &v * 2) % p;
    let new_y = (rise * (v - &new_x) - y * run_cubed) % p;
    [new_x, new_y, z * run % p]
}
