//! Moving values between host memory and tensors.

use burn::backend::Flex;
use burn::backend::flex::FlexTensor;
use burn::tensor::{DType, Device, TensorData};

use super::Matrix;

/// The device and precision of a computation.
#[derive(Clone, Debug)]
pub struct Placement {
    pub device: Device,
    pub dtype: DType,
}

impl Placement {
    /// The fused SIMD path.
    pub fn cpu() -> Self {
        Self { device: Device::flex(), dtype: DType::F32 }
    }

    /// The portable path, in double precision.
    pub fn exact() -> Self {
        Self { device: Device::flex(), dtype: DType::F64 }
    }

    pub fn of(matrix: &Matrix) -> Self {
        Self { device: matrix.device().without_autodiff(), dtype: matrix.dtype() }
    }

    /// Row-major `values` as a matrix of `columns` columns.
    pub fn matrix<T: Copy + Into<f64>>(&self, values: &[T], columns: usize) -> Matrix {
        let (shape, values) = ([values.len() / columns, columns], values.iter().map(|&v| v.into()));
        let data = match self.dtype {
            DType::F32 => TensorData::new(values.map(|value| value as f32).collect(), shape),
            _ => TensorData::new(values.collect::<Vec<f64>>(), shape),
        };
        Matrix::from_data(data, (&self.device, self.dtype))
    }

    pub fn zeros(&self, shape: [usize; 2]) -> Matrix {
        Matrix::zeros(shape, (&self.device, self.dtype))
    }
}

/// A matrix's values, row by row.
pub fn read<T: burn::tensor::Element>(matrix: Matrix) -> Vec<T> {
    matrix.without_autodiff().into_data().try_into_vec_as().expect("floats convert")
}

/// A view of an `f32` matrix in host memory, for the SIMD path.
#[derive(Clone)]
pub(super) struct Cells(FlexTensor);

impl Cells {
    /// Whether operations on `matrix` take the SIMD path.
    pub fn hold(matrix: &Matrix) -> bool {
        matrix.dtype() == DType::F32
    }

    pub fn of(matrix: &Matrix) -> Self {
        let tensor = matrix.clone().without_autodiff().try_into_primitive::<Flex>();
        let tensor = tensor.expect("a matrix on the CPU");
        Self(if tensor.as_slice::<f32>().is_some() { tensor } else { tensor.to_contiguous() })
    }

    /// Takes `values` as a matrix, with no copy.
    pub fn wrap(values: Vec<f32>, columns: usize) -> Matrix {
        let shape = [values.len() / columns, columns];
        Matrix::from_primitive::<Flex>(FlexTensor::from_data(TensorData::new(values, shape)))
    }
}

impl std::ops::Deref for Cells {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        self.0.as_slice().expect("contiguous f32 values")
    }
}
