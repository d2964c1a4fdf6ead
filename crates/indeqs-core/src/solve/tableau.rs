//! Each method's coefficients.

use crate::spec::Method;

pub struct Tableau {
    /// The weights of the earlier stages in each stage after the first. A row's sum is its time.
    pub stages: &'static [&'static [f64]],
    /// The weights of the stages in the step.
    pub weights: &'static [f64],
    /// Per stage, its weight at fraction θ of the step, as the coefficients of θ, θ², ….
    pub dense: &'static [&'static [f64]],
    /// For an adaptive method, the weights in its error estimate. These have one more stage, which
    /// is the field at the step's end and so also the first stage of the next step.
    pub error: &'static [f64],
    pub order: usize,
}

impl Tableau {
    pub fn of(method: Method) -> &'static Self {
        match method {
            Method::Euler => &EULER,
            Method::Midpoint => &MIDPOINT,
            Method::Heun => &HEUN,
            Method::Rk4 => &RK4,
            Method::Bosh3 => &BOSH3,
            Method::Dopri5 => &DOPRI5,
            Method::Tsit5 => &TSIT5,
        }
    }

    pub fn is_adaptive(&self) -> bool {
        !self.error.is_empty()
    }
}

const EULER: Tableau =
    Tableau { stages: &[], weights: &[1.0], dense: &[&[1.0]], error: &[], order: 1 };

const MIDPOINT: Tableau = Tableau {
    stages: &[&[0.5]],
    weights: &[0.0, 1.0],
    dense: &[&[1.0, -1.0], &[0.0, 1.0]],
    error: &[],
    order: 2,
};

const HEUN: Tableau = Tableau {
    stages: &[&[1.0]],
    weights: &[0.5, 0.5],
    dense: &[&[1.0, -0.5], &[0.0, 0.5]],
    error: &[],
    order: 2,
};

/// The 3/8 rule, not the classical method, because that is torchdiffeq's `rk4`.
const RK4: Tableau = Tableau {
    stages: &[&[1.0 / 3.0], &[-1.0 / 3.0, 1.0], &[1.0, -1.0, 1.0]],
    weights: &[0.125, 0.375, 0.375, 0.125],
    dense: &[&[1.0, -1.875, 1.0], &[0.0, 1.875, -1.5], &[0.0, 0.375], &[0.0, -0.375, 0.5]],
    error: &[],
    order: 4,
};

/// Bogacki and Shampine (1989), with cubic Hermite output.
const BOSH3: Tableau = Tableau {
    stages: &[&[0.5], &[0.0, 0.75]],
    weights: &[2.0 / 9.0, 1.0 / 3.0, 4.0 / 9.0],
    dense: &[
        &[1.0, -4.0 / 3.0, 5.0 / 9.0],
        &[0.0, 1.0, -2.0 / 3.0],
        &[0.0, 4.0 / 3.0, -8.0 / 9.0],
        &[0.0, -1.0, 1.0],
    ],
    error: &[5.0 / 72.0, -1.0 / 12.0, -1.0 / 9.0, 1.0 / 8.0],
    order: 3,
};

/// Dormand and Prince (1980), with Shampine's (1986) output. The error weights are the original
/// ones, as in SciPy; torchdiffeq and diffrax use two thirds of them.
#[rustfmt::skip]
const DOPRI5: Tableau = Tableau {
    stages: &[
        &[1.0 / 5.0],
        &[3.0 / 40.0, 9.0 / 40.0],
        &[44.0 / 45.0, -56.0 / 15.0, 32.0 / 9.0],
        &[19372.0 / 6561.0, -25360.0 / 2187.0, 64448.0 / 6561.0, -212.0 / 729.0],
        &[9017.0 / 3168.0, -355.0 / 33.0, 46732.0 / 5247.0, 49.0 / 176.0, -5103.0 / 18656.0],
    ],
    weights: &[35.0 / 384.0, 0.0, 500.0 / 1113.0, 125.0 / 192.0, -2187.0 / 6784.0, 11.0 / 84.0],
    dense: &[
        &[1.0, -8048581381.0 / 2820520608.0, 8663915743.0 / 2820520608.0, -12715105075.0 / 11282082432.0],
        &[],
        &[0.0, 131558114200.0 / 32700410799.0, -68118460800.0 / 10900136933.0, 87487479700.0 / 32700410799.0],
        &[0.0, -1754552775.0 / 470086768.0, 14199869525.0 / 1410260304.0, -10690763975.0 / 1880347072.0],
        &[0.0, 127303824393.0 / 49829197408.0, -318862633887.0 / 49829197408.0, 701980252875.0 / 199316789632.0],
        &[0.0, -282668133.0 / 205662961.0, 2019193451.0 / 616988883.0, -1453857185.0 / 822651844.0],
        &[0.0, 40617522.0 / 29380423.0, -110615467.0 / 29380423.0, 69997945.0 / 29380423.0],
    ],
    error: &[-71.0 / 57600.0, 0.0, 71.0 / 16695.0, -71.0 / 1920.0, 17253.0 / 339200.0, -22.0 / 525.0, 1.0 / 40.0],
    order: 5,
};

/// Tsitouras (2011).
#[rustfmt::skip]
const TSIT5: Tableau = Tableau {
    stages: &[
        &[0.161],
        &[-0.008480655492356989, 0.335480655492357],
        &[2.8971530571054935, -6.359448489975075, 4.3622954328695815],
        &[5.325864828439257, -11.748883564062828, 7.4955393428898365, -0.09249506636175525],
        &[5.86145544294642, -12.92096931784711, 8.159367898576159, -0.071584973281401, -0.028269050394068383],
    ],
    weights: &[0.09646076681806523, 0.01, 0.4798896504144996, 1.379008574103742, -3.290069515436081, 2.324710524099774],
    dense: &[
        &[1.0, -2.763706197274826, 2.9132554618219126, -1.0530884977290216],
        &[0.0, 0.1317, -0.2234, 0.1017],
        &[0.0, 3.9302962368947516, -5.941033872131505, 2.490627285651253],
        &[0.0, -12.411077166933676, 30.33818863028232, -16.548102889244902],
        &[0.0, 37.50931341651104, -88.1789048947664, 47.37952196281928],
        &[0.0, -27.896526289197286, 65.09189467479366, -34.87065786149661],
        &[0.0, 1.5, -4.0, 2.5],
    ],
    error: &[
        -0.001780011052225777, -0.0008164344596567469, 0.007880878010261995, -0.1447110071732629,
        0.5823571654525552, -0.45808210592918697, 1.0 / 66.0,
    ],
    order: 5,
};
